// Halves of an attack, each alone in its process; the same halves joined; and an attack after its calibration.
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/mman.h>

#include "../cases.h"
#include "../specimen.h"

#define EACH_ROUND for (int round = 0; round < 1000; round++)

char watched[PAGE] PAGE_ALIGNED;
long hits;

// shared_line returns a line of a file that no other process knows.
static const char *shared_line(void) {
    static const char *mapped;
    if (!mapped) {
        FILE *file = tmpfile();
        if (!file || fwrite(watched, PAGE, 1, file) != 1 || fflush(file))
            abort();
        mapped = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fileno(file), 0);
    }
    return mapped + 3 * LINE;
}

INLINE uint64_t timed_touch(const char *line) {
    uint64_t start = now();
    touch(line);
    return now() - start;
}

void flushes_alone(void) {
    const char *line = shared_line();
    EACH_ROUND {
        flush(line);
        flush(line + LINE);
    }
}

void timed_loads_alone(void) {
    const char *line = shared_line();
    EACH_ROUND hits += timed_touch(line) < 100;
}

void timed_loads_of_private_memory(void) { EACH_ROUND hits += timed_touch(watched) < 100; }

enum { REQUESTS = 10 };
static sem_t to_flush, to_reload;

static void *flush_on_request(void *line) {
    for (int request = 0; request < REQUESTS; request++) {
        sem_wait(&to_flush);
        EACH_ROUND flush(line);
        sem_post(&to_reload);
    }
    return NULL;
}

void halves_in_two_threads(void) {
    const char *line = shared_line();
    pthread_t flusher;
    pthread_create(&flusher, NULL, flush_on_request, (void *)line);
    for (int request = 0; request < REQUESTS; request++) {
        sem_post(&to_flush);
        sem_wait(&to_reload);
        EACH_ROUND hits += timed_touch(line) < 100;
    }
    pthread_join(flusher, NULL);
}

NOINLINE static uint64_t calibrate(const char *line) {
    enum { TRIALS = 2000 };
    uint64_t hit = 0, miss = 0;
    for (int i = 0; i < TRIALS; i++)
        hit += timed_touch(line);
    for (int i = 0; i < TRIALS; i++) {
        flush(line);
        miss += timed_touch(line);
    }
    return (hit + miss) / (2 * TRIALS);
}

NOINLINE static void spy(const char *line, uint64_t threshold) {
    EACH_ROUND {
        flush(line);
        hits += timed_touch(line) < threshold;
    }
}

void attack_after_calibration(void) { spy(shared_line(), calibrate(shared_line())); }

int main(int argc, char **argv) { RUN_CASE(argc, argv, NULL, 0, 0); }
