// A loop in which the linker has a hand in nearly every instruction. It never runs.
static volatile char watched[4096] __attribute__((aligned(4096)));
static volatile int enabled;

int main(void) {
    while (enabled) {
        (void)watched[0];
        (void)watched[2048];
        __asm__ volatile("clflush %0\n\tclflush %1" : : "m"(watched[0]), "m"(watched[2048]));
    }
}
