// Starts threads and processes in every way, and ends with an exec from a thread.
#include "check.h"

#include <spawn.h>
#include <sys/syscall.h>

enum { THREADS = 100 };

static pthread_barrier_t all_started;
static __thread long own;
static char *self;

static void *count(void *limit) {
    pthread_barrier_wait(&all_started);
    for (long i = 0; i < (long)limit; i++) // the loop
        discarded = ++own;
    return (void *)own;
}

static void *replace_process(void *unused) {
    execl(self, self, "0", NULL);
    _exit(1);
}

int main(int argc, char **argv) {
    if (argc > 1)
        return atoi(argv[1]);
    self = argv[0];

    pthread_t threads[THREADS];
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (long i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, count, (void *)(1000 + i)) == 0);
    pid_t child = fork();
    if (child == 0)
        _exit(fork() == 0 ? 0 : wait(NULL) > 0 ? 3 : 1);
    CHECK(status_of(child) == 3);
    for (long i = 0; i < THREADS; i++) {
        void *counted;
        CHECK(pthread_join(threads[i], &counted) == 0 && (long)counted == 1000 + i);
    }

    if ((child = syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0)) == 0)
        _exit(6);
    CHECK(status_of(child) == 6);

    static volatile int shared_with_child;
    if ((child = vfork()) == 0) {
        shared_with_child = 1;
        execl(self, self, "4", NULL);
        _exit(1);
    }
    CHECK(status_of(child) == 4 && shared_with_child);
    CHECK(posix_spawn(&child, self, NULL, NULL, (char *[]){self, "5", NULL}, NULL) == 0 && status_of(child) == 5);

    CHECK(pthread_create(&threads[0], NULL, replace_process, NULL) == 0);
    for (;;)
        pause();
}
