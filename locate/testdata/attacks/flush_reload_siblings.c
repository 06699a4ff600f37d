// The shape of a Spectre receiver, without any speculation: one loop flushes every line, one of
// them is used, and a sibling loop times them all in a scrambled order.
#include "../specimen.h"

enum { LINES = PAGE / LINE };

char watched[PAGE] PAGE_ALIGNED;

NOINLINE void probe(long count) {
    for (long round = 0; round < count; round++) {
        for (int i = 0; i < LINES; i++)
            flush(&watched[i * LINE]);
        touch(&watched[round % LINES * LINE]);
        for (int i = 0; i < LINES; i++) { // the loop
            const char *line = &watched[(i * 23 + 13) % LINES * LINE];
            uint64_t start = now();
            touch(line);
            discarded = now() - start;
        }
    }
}

int main(int argc, char **argv) {
    memset(watched, 1, PAGE);
    probe(rounds(argc, argv, 1000));
}
