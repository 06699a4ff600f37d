// What the specimens share. They have the shape of an attack and none of its effect: they touch
// only their own memory, throw their timings away, and flush repeatedly only within one page.
//
// A comment "the loop" marks the statement that a finding must name.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <emmintrin.h>
#if __has_include(<x86gprintrin.h>) && !defined(__clang__) // compiles far sooner
#include <x86gprintrin.h>
#else
#include <x86intrin.h>
#endif

enum { LINE = 64, PAGE = 4096 };

#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define PAGE_ALIGNED __attribute__((aligned(PAGE)))

static volatile uint64_t discarded;

// rounds lets a first argument lengthen a run, as sampling needs.
INLINE long rounds(int argc, char **argv, long usual) { return argc > 1 ? atol(argv[1]) : usual; }

INLINE uint64_t clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

INLINE uint64_t now(void) {
#if defined(USE_CLOCK)
    return clock_now();
#elif defined(USE_RDTSCP)
    unsigned core;
    return __rdtscp(&core);
#else
    _mm_mfence();
    uint64_t cycles = __rdtsc();
    _mm_lfence();
    return cycles;
#endif
}

INLINE void flush(const volatile void *line) {
#if defined(USE_CLFLUSHOPT)
    __asm__ volatile("clflushopt (%0)" : : "r"(line) : "memory");
#elif defined(USE_CLWB)
    __asm__ volatile("clwb (%0)" : : "r"(line) : "memory");
#else
    __asm__ volatile("clflush (%0)" : : "r"(line) : "memory");
#endif
}

INLINE void touch(const volatile void *line) { (void)*(const volatile char *)line; }

INLINE uint64_t next_random(uint64_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

// link_ring joins count nodes, spacing bytes apart, into one cycle in random order.
static inline void **link_ring(char *memory, size_t count, size_t spacing) {
    uint64_t state = 88172645463325252u;
    for (size_t i = 0; i < count; i++)
        *(void **)(memory + i * spacing) = memory + i * spacing;
    for (size_t i = count - 1; i > 0; i--) {
        void **a = (void **)(memory + i * spacing);
        void **b = (void **)(memory + next_random(&state) % i * spacing);
        void *held = *a;
        *a = *b;
        *b = held;
    }
    return (void **)memory;
}
