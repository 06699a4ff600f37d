// The shape of hammering. Both lines lie in one page, and so in one row of DRAM: it does no harm.
#include "../specimen.h"

char watched[PAGE] PAGE_ALIGNED;

NOINLINE void probe(const char *a, const char *b, long count) {
    for (long round = 0; round < count; round++) { // the loop
        touch(a);
        touch(b);
        flush(a);
        flush(b);
    }
}

int main(int argc, char **argv) {
    uint64_t start = clock_now();
    probe(watched, watched + PAGE / 2, rounds(argc, argv, 1000));
    discarded = clock_now() - start;
}
