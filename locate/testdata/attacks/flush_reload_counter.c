// Flush+Reload that reads no clock: another thread counts, and the count is the timer.
#include <pthread.h>

#include "../specimen.h"

char watched[PAGE] PAGE_ALIGNED;
static volatile uint64_t ticks PAGE_ALIGNED;
static volatile int finished;

static void *count_ticks(void *unused) {
    while (!finished)
        ticks++;
    return unused;
}

NOINLINE void probe(long count) {
    for (long round = 0; round < count; round++) { // the loop
        flush(watched);
        _mm_mfence();
        uint64_t start = ticks;
        touch(watched);
        _mm_lfence();
        discarded = ticks - start;
    }
}

int main(int argc, char **argv) {
    pthread_t counter;
    if (pthread_create(&counter, NULL, count_ticks, NULL))
        return 1;
    while (ticks < 1000)
        _mm_pause();
    probe(rounds(argc, argv, 1000));
    finished = 1;
    return pthread_join(counter, NULL);
}
