// A loop with every kind of jump is interrupted at random, hundreds of times. Its result must not
// change, and the handler must only ever see the program's own addresses.
#include "check.h"

enum { STEPS = 20000, SIGNALS = 600 };

extern const char __executable_start[], etext[];
static volatile int interruptions, is_working;
static __thread uint64_t local;
static uint64_t table[64];

static void on_alarm(int number, siginfo_t *info, void *context) {
    const char *pc = (const char *)registers(context)[REG_RIP];
    CHECK(!is_working || (__executable_start <= pc && pc < etext));
    interruptions++;
    // The next is armed only now, so that the loop gets on however slow delivery is.
    struct itimerval soon = {.it_value.tv_usec = 100 + interruptions % 200};
    setitimer(ITIMER_REAL, &soon, NULL);
}

NOINLINE static uint64_t twist(uint64_t x) { return x << 7 | x >> 57; }
NOINLINE static uint64_t stir(uint64_t x) { return x * 5 + local++; }
static uint64_t (*volatile steps[])(uint64_t) = {twist, stir};

NOINLINE uint64_t work(int count) {
    uint64_t state = 1, sum = 0;
    for (int i = 0; i < count; i++) { // the loop
        uint64_t random = next_random(&state);
        switch (random % 6) {
        case 0: sum += twist(random); break;
        case 1: sum ^= steps[random >> 8 & 1](sum); break;
        case 2: sum -= table[random % 64]++; break;
        case 3: sum += sum < random; break;
        case 4: sum = sum * 3 + table[1]; break;
        }
    }
    return sum;
}

static uint64_t work_afresh(void) {
    local = 0;
    memset(table, 0, sizeof table);
    is_working = 1;
    uint64_t sum = work(STEPS + (int)discarded);
    is_working = 0;
    return sum;
}

int main(void) {
    static char spare_stack[1 << 16];
    CHECK(sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL) == 0);
    uint64_t undisturbed = work_afresh();
    handle(SIGALRM, on_alarm, SA_ONSTACK);
    raise(SIGALRM);
    long runs = 1;
    for (; interruptions < SIGNALS; runs++)
        CHECK(work_afresh() == undisturbed);
    signal(SIGALRM, SIG_IGN);
    printf("%ld %ld\n", runs, runs * STEPS);
}
