// Faults must name the program's own instruction, and a handler must be able to repair and resume.
#include "check.h"

extern const char bad_store[], bad_opcode[], after_breakpoint[], bad_division[];
static char *page;
static sigjmp_buf escape;
static volatile int traps;

static void on_store(int number, siginfo_t *info, void *context) {
    CHECK(info->si_addr == page && registers(context)[REG_RIP] == (greg_t)bad_store);
    CHECK(registers(context)[REG_R8] == 8 && registers(context)[REG_R15] == 15 && registers(context)[REG_RCX] == 2);
    CHECK(mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
}

static void skip_two_bytes(int number, siginfo_t *info, void *context) {
    const char *expected = number == SIGILL ? bad_opcode : bad_division;
    CHECK(info->si_addr == expected && registers(context)[REG_RIP] == (greg_t)expected);
    registers(context)[REG_RIP] += 2;
}

static void on_breakpoint(int number, siginfo_t *info, void *context) {
    CHECK(registers(context)[REG_RIP] == (greg_t)after_breakpoint);
    traps++;
}

static void on_wild_call(int number, siginfo_t *info, void *context) {
    CHECK(info->si_addr == page && registers(context)[REG_RIP] == (greg_t)page);
    siglongjmp(escape, 1);
}

NOINLINE static void breakpoint(void) { __asm__ volatile("int3\n after_breakpoint:" : : : "memory"); }

int main(void) {
    page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, on_store, 0);
    __asm__ volatile("mov $8, %%r8; mov $15, %%r15; mov $2, %%ecx; jmp 1f\n 1: bad_store: movb %%cl, (%0)" : : "S"(page) : "r8", "r15", "rcx", "memory");
    CHECK(*page == 2);

    handle(SIGILL, skip_two_bytes, 0);
    handle(SIGFPE, skip_two_bytes, 0);
    __asm__ volatile("bad_opcode: ud2\n xor %%ecx, %%ecx\n bad_division: div %%ecx" : : : "rax", "rcx", "rdx");

    // SIGTRAP is blocked in its own handler, and must still have that handler afterwards.
    handle(SIGTRAP, on_breakpoint, 0);
    breakpoint();
    breakpoint();
    CHECK(traps == 2);

    handle(SIGSEGV, on_wild_call, 0);
    if (!sigsetjmp(escape, 1)) {
        ((void (*)(void))page)();
        CHECK(!"data ran");
    }

    // Many buffers fill while no signal can be delivered.
    sigset_t all, now_blocked;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    for (int i = 0; i < 1000000; i++)
        discarded = i;
    sigprocmask(SIG_SETMASK, NULL, &now_blocked);
    CHECK(sigismember(&now_blocked, SIGSEGV) && sigismember(&now_blocked, SIGTRAP));
}
