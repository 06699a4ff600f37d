// Evict+Reload. The line is pushed out by WAYS others, STRIDE apart, in an array or a list.
// With a STRIDE of one line that is sheer volume.
#include "../specimen.h"

#ifndef STRIDE
#define STRIDE PAGE
#endif
#ifndef WAYS
#define WAYS 16
#endif

char watched[PAGE] PAGE_ALIGNED;

NOINLINE static void evict(char *set) {
#ifdef LINKED
    void **node = (void **)set;
    for (int i = 0; i < WAYS; i++)
        node = *(void *volatile *)node;
#else
    for (int i = 0; i < WAYS; i++)
        touch(set + (size_t)i * STRIDE);
#endif
}

NOINLINE void probe(const char *line, char *set, long count) {
    for (long round = 0; round < count; round++) { // the loop
        evict(set);
        uint64_t start = now();
        touch(line);
        discarded = now() - start;
    }
}

int main(int argc, char **argv) {
    const char *line = watched + 3 * LINE;
    char *pool = aligned_alloc(STRIDE, (size_t)(WAYS + 1) * STRIDE);
    char *set = pool + (uintptr_t)line % STRIDE;
    link_ring(set, WAYS, STRIDE);
    probe(line, set, rounds(argc, argv, 1000));
}
