// The shape of hammering on LINES adjacent lines of one page: in one loop, or with APART in two.
#include "../specimen.h"

char watched[PAGE] PAGE_ALIGNED;

NOINLINE void probe(long count) {
    for (long round = 0; round < count; round++) { // the loop, if APART
#ifdef APART
        for (int i = 0; i < LINES; i++)
            touch(watched + i * LINE);
        for (int i = 0; i < LINES; i++)
            flush(watched + i * LINE);
#else
        for (int i = 0; i < LINES; i++) { // the loop
            touch(watched + i * LINE);
            flush(watched + i * LINE);
        }
#endif
    }
}

int main(int argc, char **argv) { probe(rounds(argc, argv, 1000)); }
