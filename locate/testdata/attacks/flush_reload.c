// Flush+Reload in one loop. It can run in a thread, in a child, or amid other work.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../specimen.h"

#ifndef LINES
#define LINES 16
#endif

char watched[PAGE] PAGE_ALIGNED;
static volatile int lines = LINES;

NOINLINE static void other_work(void) {
#ifdef DILUTED
    static uint32_t table[1 << 16];
    static uint64_t state = 1;
    for (int i = 0; i < 2000; i++)
        table[next_random(&state) & 0xffff]++;
    discarded = table[0];
#endif
}

NOINLINE void *probe(void *count) {
    for (long round = 0; round < (long)count; round++) {
        for (int i = 0; i < lines; i++) { // the loop
            uint64_t start = now();
            touch(&watched[i * LINE]);
            discarded = now() - start;
            flush(&watched[i * LINE]);
        }
        other_work();
    }
    return NULL;
}

int main(int argc, char **argv) {
    void *count = (void *)rounds(argc, argv, 1000);
#if defined(IN_THREAD)
    pthread_t thread;
    return pthread_create(&thread, NULL, probe, count) || pthread_join(thread, NULL);
#elif defined(IN_CHILD)
    if (fork() != 0)
        return wait(NULL) < 0;
#endif
    probe(count);
}
