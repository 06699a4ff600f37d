// Each limit of static analysis, with a function just inside it and one just outside. Most limits on
// a loop's trips allow for an error of one. This is only ever inspected: main calls nothing.
#include "../specimen.h"

#define FUNCTION __attribute__((noipa)) void
#define REPEAT for (int round = 0; round < 1000; round++)
#ifdef __OPTIMIZE__
#define EACH(count) _Pragma("GCC unroll 1") for (int i = 0; i < (count); i++)
#else
#define EACH(count) for (int i = 0; i < (count); i++)
#endif
#define TIMED(statement) do { uint64_t start = now(); statement; discarded = now() - start; } while (0)

// EDGE defines inside_KIND_LIMIT and outside_KIND_LIMIT, which run a body with N set to either value.
#define EDGE(kind, limit, inside, outside, ...)                                                  \
    FUNCTION inside_##kind##_##limit(void) { enum { N = inside }; REPEAT { __VA_ARGS__; } }      \
    FUNCTION outside_##kind##_##limit(void) { enum { N = outside }; REPEAT { __VA_ARGS__; } }

// UNROLLED repeats an instruction on addresses that lie stride bytes apart, whatever the compiler does.
#define UNROLLED(instruction, base, count, stride)                                                          \
    __asm__ volatile(".set at, 0\n.rept %c1\n" instruction "\n.set at, at + %c2\n.endr"                     \
                     : : "r"(base), "i"(count), "i"(stride) : "eax", "memory")
#define LOADS(base, count, stride) UNROLLED("movzbl at(%0), %%eax", base, count, stride)
#define FLUSHES(base, count, stride) UNROLLED("clflush at(%0)", base, count, stride)

char lines[1 << 22] PAGE_ALIGNED;
char other[PAGE] PAGE_ALIGNED;

EDGE(reload, MaxWatchedLines, 1024, 1025, EACH(N) { TIMED(touch(lines + i * LINE)); flush(lines + i * LINE); })
EDGE(reload, MaxTimedLines, 4, 5, FLUSHES(lines, N, LINE); TIMED(LOADS(lines, N, LINE)))
EDGE(reload, MaxReadAccesses, 8, 9, flush(lines); TIMED(touch(lines); UNROLLED("movb $0, at(%0)", other, N - 1, 1)))
EDGE(reload, MaxReadInstructions, 250, 251,
     __asm__ volatile("rdtsc; mov %%eax, %%esi; movzbl (%0), %%eax\n.rept %c1\nnop\n.endr\n"
                      "rdtsc; sub %%esi, %%eax; clflush (%0)" : : "c"(lines), "i"(N - 3) : "eax", "edx", "esi"))
EDGE(timedflush, MaxTimedFlushes, 2, 3, TIMED(FLUSHES(lines, N, LINE)))

EDGE(hammer, MaxHammeredLines, 33, 34, EACH(N) touch(lines + i * LINE); EACH(N) flush(lines + i * LINE))
EDGE(hammer, MaxHammeredInStep, 65, 66, EACH(N) { touch(lines + i * LINE); flush(lines + i * LINE); })
EDGE(hammer, MaxReadTouches, 4, 5, LOADS(lines, N, 0); flush(lines))

EDGE(prime, MinWays, 4, 3, TIMED(LOADS(lines, N, PAGE)))
EDGE(prime, pageSize, PAGE, PAGE / 2, TIMED(EACH(8) touch(lines + i * N)))
EDGE(evict, pageSize, PAGE, PAGE / 2, EACH(8) touch(lines + i * N); TIMED(touch(other)))
EDGE(evict, MinEvictingVolume, 512, 510, EACH(N) touch(lines + i * LINE); TIMED(touch(other)))
EDGE(prime, MaxPrimedSetSize, 512, 514, EACH(N) touch(lines + i * PAGE); TIMED(EACH(N) touch(lines + i * PAGE)))

EDGE(reload, isTinyWalk, 5, 6, EACH(N) flush(lines + i * 2 * LINE); TIMED(EACH(N) touch(lines + i * 2 * LINE)))
EDGE(hammer, scattered, 65, 66, EACH(N) touch(lines + i * 2 * LINE); EACH(N) flush(lines + i * 2 * LINE))
EDGE(prime, MinWaysInALoop, 4, 3, TIMED(EACH(N) touch(lines + i * PAGE)))
EDGE(prime, MaxReadSetSize, 65, 66, TIMED(EACH(N) touch(lines + i * PAGE)))

// The loop lies some calls above the flush, or above the timer.
#define CALLER(name, callee) FUNCTION name(void) { callee(); __asm__ volatile(""); }
FUNCTION flush_1(void) { touch(lines); flush(lines); }
CALLER(flush_2, flush_1) CALLER(flush_3, flush_2) CALLER(flush_4, flush_3)
CALLER(flush_5, flush_4) CALLER(flush_6, flush_5) CALLER(flush_7, flush_6)
FUNCTION inside_hammer_maxCallsAbove(void) { REPEAT flush_6(); }
FUNCTION outside_hammer_maxCallsAbove(void) { REPEAT flush_7(); }

FUNCTION timer_1(void) { TIMED(EACH(8) touch(lines + i * PAGE)); }
CALLER(timer_2, timer_1) CALLER(timer_3, timer_2) CALLER(timer_4, timer_3)
CALLER(timer_5, timer_4) CALLER(timer_6, timer_5) CALLER(timer_7, timer_6)
FUNCTION inside_prime_maxCallsAbove(void) { REPEAT timer_6(); }
FUNCTION outside_prime_maxCallsAbove(void) { REPEAT timer_7(); }

// The bounds on the search, in bytes of code. SKIP fills a function up to a size with code that it jumps over.
#define PROBE "rdtsc; mov %eax, %esi; movzbl (%rdi), %eax; rdtsc; sub %esi, %eax; clflush (%rdi)\n"
#define WALK "movzbl (%rdi), %eax; movzbl 4096(%rdi), %eax; movzbl 8192(%rdi), %eax; movzbl 12288(%rdi), %eax\n"
#define SKIP(size) "{disp32} jmp 9f\n.org " size ", 0xcc\n9:\n"
#define AGAIN "dec %ecx; {disp32} jnz 1b\n"
#define ASSEMBLY(name, code) __asm__(".text\n.type " name ", @function\n" name ":\n1:\n" code "ret\n.size " name ", . - " name);
#define ASSEMBLY_EDGE(name, inside, outside, code) ASSEMBLY("inside_" name, code(inside)) ASSEMBLY("outside_" name, code(outside))

#define OF_SIZE(n) "rdtsc\n" WALK "rdtsc\n" AGAIN SKIP("1b + " #n " - 1")
ASSEMBLY_EDGE("prime_maxTimingFunction", 16384, 16385, OF_SIZE)

#define TIMERS_APART(n) "rdtsc\n" WALK SKIP("1b + " #n) "rdtsc\n" AGAIN
ASSEMBLY_EDGE("prime_maxTimerDistance", 1023, 1024, TIMERS_APART)

#define TIMED_FOR(n) "rdtsc\n" WALK ".fill " #n " - 5, 1, 0x90\nrdtsc\n" AGAIN
ASSEMBLY_EDGE("prime_MaxReadWalkInstructions", 1000, 1001, TIMED_FOR)

// The load is timed from one iteration into the next, in a loop of n instructions.
#define WRAPPED(n) "rdtsc; mov %eax, %esi\n2: movzbl (%rdi), %eax; rdtsc; sub %esi, %eax; clflush (%rdi)\n" \
                   ".fill " #n " - 8, 1, 0x90\nrdtsc; mov %eax, %esi; dec %ecx; jnz 2b\n"
ASSEMBLY_EDGE("reload_maxWrappedLoop", 500, 501, WRAPPED)

// The timer is read through a wrapper: of n bytes, or n calls deep.
#define CLOCK_OF_SIZE(n) "rdtsc\n.nops " #n " - 3\n"
ASSEMBLY("clock_512", CLOCK_OF_SIZE(512))
ASSEMBLY("clock_513", CLOCK_OF_SIZE(513))
ASSEMBLY("clock_1", "rdtsc\n")
ASSEMBLY("clock_2", "call clock_1\n")
ASSEMBLY("clock_3", "call clock_2\n")
#define BY_CLOCK(n) "call clock_" #n "\n" WALK "call clock_" #n "\n" AGAIN
ASSEMBLY_EDGE("prime_maxWrapper", 512, 513, BY_CLOCK)
ASSEMBLY_EDGE("prime_maxWrapperDepth", 2, 3, BY_CLOCK)

// The walk that is timed is a function of n bytes.
#define WALKER(n) WALK SKIP("1b + " #n " - 1")
ASSEMBLY("walker_2048", WALKER(2048))
ASSEMBLY("walker_2049", WALKER(2049))
#define TIMING(n) "rdtsc; call walker_" #n "\nrdtsc\n" AGAIN
ASSEMBLY_EDGE("prime_maxWalkFunction", 2048, 2049, TIMING)

// The flush of the probe is the nth of its walk.
#define NTH_FLUSH(n) ".rept " #n " - 1\nclflush other(%rip)\n.endr\n2:\n" PROBE "dec %ecx; jnz 2b\n"
ASSEMBLY_EDGE("reload_maxFlushes", 512, 513, NTH_FLUSH)

int main(void) {}
