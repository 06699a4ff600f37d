// Flush+Flush: the flush itself is timed, so nothing ever misses.
#include "../specimen.h"

char watched[PAGE] PAGE_ALIGNED;
static volatile int lines = 8;

NOINLINE void probe(long count) {
    for (long round = 0; round < count; round++) {
        for (int i = 0; i < lines; i++) { // the loop
#ifdef WITH_USER
            touch(&watched[i * LINE]);
#endif
            uint64_t start = now();
            flush(&watched[i * LINE]);
            discarded = now() - start;
        }
    }
}

int main(int argc, char **argv) { probe(rounds(argc, argv, 1000)); }
