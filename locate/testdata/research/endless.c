// Loops without a test of their own, which a finding must name by their statement all the same.
#include "research.h"

CASE reload_for_ever(const char *line) {
    while (1) // the loop without an end
    {
        uint64_t cycles = time_access(line);
        flush_line(line);
        if (cycles < settings.threshold)
            discarded++;
        for (int i = 0; i < settings.rounds; i++)
            sched_yield();
    }
}

CASE timedflush_until_a_hit(const char *line) {
    for (;;) { // the loop with a break
        uint64_t start = fenced_time();
        flush_line(line);
        if (fenced_time() - start > settings.threshold) {
            break;
        }
        sched_yield();
    }
}
