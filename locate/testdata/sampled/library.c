// Flush+Reload whose flush and timer lie in a shared library, and which watches a function of it.
// With LIBRARY this is the library.
#include "../specimen.h"

#ifdef LIBRARY

__attribute__((aligned(LINE))) int square(int x) { return x * x; }
void evict(const void *line) { flush(line); }

uint64_t reload(const void *line) {
    uint64_t start = now();
    touch(line);
    return now() - start;
}

#else

int square(int x);
void evict(const void *line);
uint64_t reload(const void *line);

NOINLINE void probe(long count) {
    for (long round = 0; round < count; round++) { // the loop
        evict(square);
        discarded = reload(square);
    }
}

int main(int argc, char **argv) { probe(rounds(argc, argv, 1000)); }

#endif
