// Signals meet system calls: one is restarted, one fails, one is left alone, and a child is stopped.
#include <sys/epoll.h>

#include "check.h"

static int ends[2];

static void feed(int number, siginfo_t *info, void *context) { CHECK(write(ends[1], "x", 1) == 1); }
static void nothing(int number, siginfo_t *info, void *context) {}

static void every_20_ms(void) {
    struct itimerval period = {.it_value.tv_usec = 20000, .it_interval.tv_usec = 20000};
    setitimer(ITIMER_REAL, &period, NULL);
}

int main(void) {
    char byte;
    CHECK(pipe(ends) == 0);
    handle(SIGALRM, nothing, 0);
    every_20_ms();
    CHECK(read(ends[0], &byte, 1) == -1 && errno == EINTR);
    handle(SIGALRM, feed, SA_RESTART);
    CHECK(read(ends[0], &byte, 1) == 1);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);

    pid_t child = fork();
    if (child == 0)
        _exit(usleep(20000));
    struct epoll_event event;
    CHECK(epoll_wait(epoll_create1(0), &event, 1, 100) == 0); // SIGCHLD is ignored
    CHECK(status_of(child) == 0);

    volatile int *progress = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if ((child = fork()) == 0) {
        raise(SIGSTOP);
        *progress = 1;
        _exit(7);
    }
    int status;
    CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    usleep(20000);
    CHECK(*progress == 0);
    kill(child, SIGCONT);
    CHECK(status_of(child) == 7 && *progress == 1);
}
