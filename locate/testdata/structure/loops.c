// Loops of every shape. Each comment names its loop, for the tests to find its line.
#include <setjmp.h>

#include "../specimen.h"

// Bounds that the compiler cannot see, so that it unrolls nothing.
static volatile int two = 2, three = 3, five = 5, seven = 7;

NOINLINE void nested(int rows) {
    for (int row = 0; row < rows; row++) { // outer
        discarded = row;
        for (int column = 0; column < seven; column++) // inner
            discarded = column;
    }
}

NOINLINE void siblings(int first, int second) {
    for (int i = 0; i < first; i++) // first
        discarded = i;
    for (int i = 0; i < second; i++) // second
        discarded = i;
}

NOINLINE int early_exit(int limit, int wanted) {
    for (int i = 0; i < limit; i++) { // search
        discarded = i;
        if ((int)discarded == wanted)
            return i;
    }
    return -1;
}

NOINLINE void recursive(int depth, int branches) {
    for (int i = 0; i < branches; i++) { // branches
        if (depth > 0)
            recursive(depth - 1, two);
        discarded = i;
    }
}

__attribute__((cold, noinline)) void rarely(void) { discarded = 1; }

NOINLINE void dispatch(int steps) {
    for (int i = 0; i < steps; i++) { // steps
        discarded = i;
        switch (discarded % 7) {
        case 0: discarded += 3; break;
        case 1: discarded *= 5; break;
        case 2: discarded ^= 7; break;
        case 3: rarely(); discarded = 4; break;
        case 4: discarded <<= 2; break;
        case 5:
            for (int j = 0, n = three; j < n; j++) // within a case
                discarded = j;
            break;
        }
    }
}

INLINE void inlined(int count) {
    for (int i = 0; i < count; i++) // inlined
        discarded = i;
}

NOINLINE void inliner(int count) { inlined(count); }

static jmp_buf escape;

NOINLINE void leave_by_longjmp(void) {
    for (int i = 0, n = seven; i < n; i++) // abandoned
        if (i == two)
            longjmp(escape, 1);
}

NOINLINE void resumes(void) {
    for (volatile int i = 0; i < three; i++) // resumed
        if (!setjmp(escape))
            leave_by_longjmp();
}

// backward jumps to a lower address but has no cycle. The cycle of irreducible has two ways in.
void backward(void), irreducible(int start_in_the_middle);
#ifdef _WIN32
#define START(name) ".def " name "; .scl 3; .type 32; .endef\n" name ":\n"
#define END(name)
#else
#define START(name) ".type " name ", @function\n" name ": .cfi_startproc\n"
#define END(name) ".cfi_endproc\n.size " name ", . - " name "\n"
#endif
__asm__(".text\n"
        START("backward")
        "    jmp 2f\n"
        "1:  ret\n"
        "2:  jmp 1b\n"
        END("backward")
        START("irreducible")
        "    mov $4, %eax\n"
        "    test %edi, %edi\n"
        "    jnz 2f\n"
        "1:  nop\n"
        "2:  dec %eax\n"
        "    jnz 1b\n"
        "    ret\n"
        END("irreducible"));

int main(void) {
    nested(five);
    siblings(three, five);
    discarded = early_exit(seven, two);
    recursive(three, two);
    dispatch(two * seven);
    inliner(five);
    resumes();
    backward();
    irreducible(0);
    irreducible(1);
}
