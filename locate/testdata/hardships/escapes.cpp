// Leaves loops by exceptions and by changing stacks. Each comment names a loop.
#include <stdexcept>

#include "check.h"

static volatile int three = 3, five = 5;

struct Guard {
    ~Guard() { discarded = discarded + 1; }
};

NOINLINE void thrower() {
    Guard guard;
    for (int i = 0, n = five; i < n; i++) // abandoned
        if (i == three)
            throw std::runtime_error("out");
}

NOINLINE void catcher(int count) {
    for (int i = 0; i < count; i++) { // retried
        try {
            thrower();
        } catch (const std::exception &) {
        }
        discarded = i;
    }
}

static ucontext_t consumer, producer;

NOINLINE void produce() {
    for (int i = 0, n = five; i < n; i++) // producing
        swapcontext(&producer, &consumer);
}

NOINLINE void consume(int count) {
    for (int i = 0; i < count; i++) // consuming
        swapcontext(&consumer, &producer);
}

int main() {
    catcher(five);
    static char stack[1 << 16];
    getcontext(&producer);
    producer.uc_stack = {stack, 0, sizeof stack};
    producer.uc_link = &consumer;
    makecontext(&producer, produce, 0);
    consume(five + 1);
}
