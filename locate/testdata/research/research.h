// What the specimens in the style of research code share: sizes that are known only at run time, and
// helpers that the compiler may inline or not. A case's name begins with what it is.
//
// They are for static analysis, and no test runs them. Each is harmless all the same.
#pragma once

#include <sched.h>

#include "../specimen.h"

#ifdef __cplusplus
#define CASE extern "C" NOINLINE void
#else
#define CASE NOINLINE void
#endif

struct settings {
    int rounds, sets, ways, lines;
    size_t stride, size;
    uint64_t threshold, interval;
};

struct settings settings = {100, 4, 8, 8, PAGE, 1 << 16, 120, 2000};

static inline uint64_t fenced_time(void) {
    uint32_t low, high;
    __asm__ volatile("mfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

static inline uint32_t short_time(void) {
    uint32_t low;
    __asm__ volatile("rdtscp" : "=a"(low) : : "rcx", "rdx", "memory");
    return low;
}

static inline void access_line(const void *line) { __asm__ volatile("movq (%0), %%rax" : : "r"(line) : "rax"); }

static inline void flush_line(const volatile void *line) { __asm__ volatile("clflush (%0)" : : "r"(line) : "memory"); }

static inline uint64_t time_access(const void *line) {
    uint64_t start = fenced_time();
    access_line(line);
    return fenced_time() - start;
}

// The code that follows cannot tell what these return.
char *pages_for(const struct settings *s) { return (char *)calloc(s->ways + 1, s->stride); }
char *(*volatile get_pages)(const struct settings *) = pages_for;

void **ring_for(const struct settings *s, int set) { return link_ring(get_pages(s) + set * LINE, s->ways, s->stride); }
void **(*volatile get_ring)(const struct settings *, int) = ring_for;

char *page_for(void) { return (char *)(((uintptr_t)calloc(2, PAGE) + PAGE - 1) & -PAGE); }
char *(*volatile get_page)(void) = page_for;

int main(void) { return 0; }
