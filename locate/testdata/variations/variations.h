// What the variations share. A function's name begins with what it is.
#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include "../cases.h"
#include "../specimen.h"

enum { ROUNDS = 1000, FIRST = 10 * LINE };

char watched[PAGE] PAGE_ALIGNED;
char pool[1 << 23] PAGE_ALIGNED;
static uint64_t timings[1 << 16];
static uint64_t seed = 88172645463325252u;

#define EACH_ROUND for (int round = 0; round < ROUNDS; round++)
#define TIMED_BY(clock, statement) do { uint64_t start = clock(); statement; discarded = clock() - start; } while (0)
#define TIMED(statement) TIMED_BY(now, statement)

NOINLINE static void random_work(int steps) {
    for (int i = 0; i < steps; i++)
        pool[(1 << 22) + next_random(&seed) % (1 << 20)]++;
}

NOINLINE static void flush_lines(const char *from, int count) {
    for (int i = 0; i < count; i++)
        flush(from + i * LINE);
}

NOINLINE static void walk_set(int ways, int stride) {
    for (int i = 0; i < ways; i++)
        touch(pool + FIRST + i * stride);
}

INLINE void wait_a_slot(void) {
    for (uint64_t start = now(); now() - start < 300;)
        _mm_pause();
}

int main(int argc, char **argv) { RUN_CASE(argc, argv, NULL, 0, 0); }
