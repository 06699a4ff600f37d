// Flush+Reload through a table of functions that is filled in at run time, until a deadline and for
// at least a thousand rounds. The instructions alone do not show where its calls lead.
#include <sched.h>

#include "../specimen.h"

char watched[PAGE] PAGE_ALIGNED;

struct backend {
    void (*evict)(const char *);
    uint64_t (*stamp)(void);
    void (*load)(const char *);
    const char *lines[3];
    size_t count;
};

static void evict(const char *line) { flush(line); }
static uint64_t stamp(void) { return now(); }
static void load(const char *line) { touch(line); }

NOINLINE void probe(const struct backend *backend, uint64_t deadline) {
    for (long round = 0; clock_now() < deadline || round < 1000; round++) {
        for (size_t i = 0; i < backend->count; i++) { // the loop
            uint64_t start = backend->stamp();
            backend->load(backend->lines[i]);
            discarded = backend->stamp() - start;
            backend->evict(backend->lines[i]);
        }
        sched_yield();
    }
}

int main(int argc, char **argv) {
    struct backend *volatile backend = malloc(sizeof *backend);
    *backend = (struct backend){evict, stamp, load, {watched + 2 * LINE, watched + 9 * LINE + 8, watched + 30 * LINE}, 3};
    probe(backend, clock_now() + (uint64_t)rounds(argc, argv, 1000) * 1000);
}
