// Prime+Probe whose only trace is a clock, called through a thunk as Microsoft's linker writes them:
// six bytes long, and not aligned. It is only ever read.
typedef unsigned long long u64;

enum { PAGE = 4096, WAYS = 8 };

static char watched[WAYS * PAGE] __attribute__((aligned(PAGE)));
static volatile u64 discarded;

void read_clock(u64 *ticks);
__asm__(".text\n"
        ".p2align 4\n"
        ".fill 6, 1, 0xcc\n"
        "read_clock: jmp *__imp_QueryPerformanceCounter(%rip)\n");

int main(int argc, char **argv) {
    for (long round = 0; round < argc * 1000; round++) { // the loop
        u64 start, end;
        read_clock(&start);
        for (int way = 0; way < WAYS; way++)
            (void)*(volatile char *)&watched[way * PAGE];
        read_clock(&end);
        discarded = end - start;
    }
    return 0;
}
