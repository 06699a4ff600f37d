// Prime+Probe on every set of L1, primed by one pass. EACH_LINE times the lines one by one.
#include "../specimen.h"

enum { WAYS = 8, SETS = PAGE / LINE };

char watched[WAYS * PAGE] PAGE_ALIGNED;

NOINLINE void probe(long count) {
    for (long round = 0; round < count; round++) {
        for (int i = 0; i < WAYS * PAGE; i += LINE)
            touch(&watched[i]);
#ifdef EACH_LINE
        for (int set = 0; set < SETS; set++) {
            for (int way = 0; way < WAYS; way++) { // the loop, if EACH_LINE
                uint64_t start = now();
                touch(&watched[way * PAGE + set * LINE]);
                discarded = now() - start;
            }
        }
#else
        for (int set = 0; set < SETS; set++) { // the loop
            uint64_t start = now();
            for (int way = 0; way < WAYS; way++)
                touch(&watched[way * PAGE + set * LINE]);
            discarded = now() - start;
        }
#endif
    }
}

int main(int argc, char **argv) { probe(rounds(argc, argv, 200)); }
