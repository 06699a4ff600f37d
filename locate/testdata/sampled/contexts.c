// Spends its time in one loop, beneath frames of every kind that an unwinder has to get through.
#include <alloca.h>
#include <signal.h>

#include "../specimen.h"

#ifndef ALIGNMENT
#define ALIGNMENT LINE
#endif

static volatile long count;

NOINLINE void spin(void) {
    for (long i = 0; i < count; i++) // the loop
        discarded = i;
}

NOINLINE void handler(int number) {
    spin();
    discarded = number;
}

NOINLINE int compare(const void *a, const void *b) {
    raise(SIGUSR1);
    return a == b;
}

NOINLINE void realigned(int size) {
    char fixed[LINE] __attribute__((aligned(ALIGNMENT))) = {0};
    char *varying = alloca(size);
    varying[0] = 1;
    qsort(fixed, 2, 1, compare);
    discarded = *(volatile char *)varying;
}

NOINLINE void recursive(int depth) {
    if (depth > 0)
        recursive(depth - 1);
    else
        realigned(100 + depth);
    discarded = depth;
}

int main(int argc, char **argv) {
    count = rounds(argc, argv, 1000);
    signal(SIGUSR1, handler);
    for (int i = 0; i < argc; i++) // the outer loop
        recursive(argc + 3);
}
