// What the profiled servers share: clocks, and the ways in which a profile keeps its times.
// Their lines really collide, since records, shards and stacks lie whole pages apart.
#pragma once

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../cases.h"
#include "../specimen.h"

#ifdef __cplusplus
#define CASE extern "C" NOINLINE void
#else
#define CASE NOINLINE void
#endif

static long requests = 1000;
#define EACH_REQUEST for (long request = 0; request < requests; request++)

// SERVE is the body of main. A long run is one call of the case, so that its threads and data stay.
#define SERVE(argc, argv)                   \
    do {                                    \
        if (argc > 2)                       \
            requests = LONG_MAX;            \
        RUN_CASE(argc, argv, NULL, 0, 0);   \
    } while (0)

INLINE uint64_t cycles(void) { return __rdtsc(); }

INLINE uint64_t ordered_cycles(void) {
    unsigned core;
    return __builtin_ia32_rdtscp(&core);
}

INLINE uint64_t microseconds(void) {
    struct timeval time;
    gettimeofday(&time, NULL);
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

enum { RECENT = 1024 };

struct profile {
    uint64_t calls, total, worst, slow;
    double average;
    uint64_t buckets[64];
    uint64_t recent[RECENT];
} profile;

static inline void add_up(uint64_t time) {
    profile.calls++;
    profile.total += time;
}

static inline void add_up_with_worst(uint64_t time) {
    add_up(time);
    if (time > profile.worst)
        profile.worst = time;
}

static inline void count_in_bucket(uint64_t time) { profile.buckets[63 - __builtin_clzll(time | 1)]++; }
static inline void keep_for_percentiles(uint64_t time) { profile.recent[profile.calls++ % RECENT] = time; }
static inline void smooth(uint64_t time) { profile.average = 0.99 * profile.average + 0.01 * (double)time; }

static inline void count_if_slow(uint64_t time) {
    if (time > 100000)
        profile.slow++;
}

#define PROFILED(clock, keep, statement) do { uint64_t start = clock(); statement; keep(clock() - start); } while (0)

static inline void *pages(size_t count) {
    return mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static uint64_t seed = 88172645463325252u;
INLINE unsigned any_below(unsigned limit) { return (unsigned)(next_random(&seed) >> 33) % limit; }
