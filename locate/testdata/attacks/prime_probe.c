// Prime+Probe on one set. STRIDE picks the level; the set is an array, or with LINKED a list.
#include "../specimen.h"

#ifndef STRIDE
#define STRIDE PAGE
#endif
#ifndef WAYS
#define WAYS 8
#endif

char watched[WAYS * STRIDE + PAGE] PAGE_ALIGNED;

INLINE void walk(char *set) {
#ifdef LINKED
    void **node = (void **)set;
    for (int i = 0; i < WAYS; i++)
        node = *(void *volatile *)node;
#else
    for (int i = 0; i < WAYS; i++)
        touch(set + i * STRIDE);
#endif
}

NOINLINE void probe(char *set, long count) {
    for (long round = 0; round < count; round++) { // the loop
        walk(set);
        uint64_t start = now();
        walk(set);
        discarded = now() - start;
    }
}

int main(int argc, char **argv) {
    char *set = watched + 9 * LINE;
    link_ring(set, WAYS, STRIDE);
    probe(set, rounds(argc, argv, 1000));
}
