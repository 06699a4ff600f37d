// Flush+Reload that needs no header, so that it builds for every system and format. With PART=1 it
// is the loop alone, and with PART=2 the flush and the array that the loop uses.
typedef unsigned long long u64;

enum { LINE = 64, LINES = 16 };

void evict(const volatile char *line);
extern char watched[LINES * LINE];

#if PART != 1
char watched[LINES * LINE] __attribute__((aligned(4096)));

__attribute__((noinline)) void evict(const volatile char *line) { __asm__ volatile("clflush (%0)" : : "r"(line) : "memory"); }
#endif

#if PART != 2
#if defined(KERNEL)
u64 ktime_get(void);
#define now ktime_get
static char this_module[LINE] __attribute__((used, section(".gnu.linkonce.this_module")));
#elif defined(_WIN32)
#ifndef THROUGH_THUNK
__declspec(dllimport)
#endif
int QueryPerformanceCounter(u64 *ticks);

static inline __attribute__((always_inline)) u64 now(void) {
    u64 ticks;
    QueryPerformanceCounter(&ticks);
    return ticks;
}
#else
int clock_gettime(int clock, u64 time[2]);

static inline __attribute__((always_inline)) u64 now(void) {
    u64 time[2];
    clock_gettime(1, time);
    return time[1];
}
#endif

#ifdef THREAD_LOCAL
_Thread_local
#endif
volatile u64 discarded;

__attribute__((noinline)) void probe(long count) {
    for (long round = 0; round < count; round++) { // the loop
        const volatile char *line = &watched[3 * LINE];
        evict(line);
        u64 start = now();
        (void)*line;
        discarded = now() - start;
    }
}

int main(int argc, char **argv) {
    probe(argc * 1000);
#ifdef WAIT // until it has been dumped
    long write(int, const void *, long), read(int, void *, long);
    write(1, "\n", 1);
    read(0, argv[0], 1);
#endif
    return 0;
}
#endif
