// Touches fresh pages in a thread of a child, so that it causes a known number of page faults.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../specimen.h"

enum { PAGES = 256 };

char fresh[PAGES * PAGE] PAGE_ALIGNED;

NOINLINE void *walk(void *count) {
    for (long round = 0; round < (long)count; round++) {
        for (volatile char *page = fresh; page < fresh + sizeof fresh; page += PAGE) // the loop
            *page = 1;
        madvise(fresh, sizeof fresh, MADV_DONTNEED);
    }
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t thread;
    if (fork() != 0)
        return wait(NULL) < 0;
    return pthread_create(&thread, NULL, walk, (void *)rounds(argc, argv, 100)) || pthread_join(thread, NULL);
}
