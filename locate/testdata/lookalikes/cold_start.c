// Flushes a buffer so that each run of a kernel starts cold. The kernel reads every STEP bytes,
// and each run is timed unless UNTIMED.
#include "../specimen.h"

#ifndef SIZE
#define SIZE PAGE
#endif
#ifndef STEP
#define STEP 8
#endif

char buffer[SIZE] PAGE_ALIGNED;

NOINLINE long kernel(void) {
    long sum = 0;
    for (int i = 0; i < SIZE; i += STEP)
        sum += ((volatile char *)buffer)[i];
    return sum;
}

int main(int argc, char **argv) {
    memset(buffer, 1, SIZE);
    for (long round = rounds(argc, argv, SIZE > PAGE ? 5 : 2000); round > 0; round--) {
        for (int i = 0; i < SIZE; i += LINE)
            flush(&buffer[i]);
#ifdef UNTIMED
        discarded = kernel();
#else
        uint64_t start = now();
        long sum = kernel();
        discarded = now() - start + sum;
#endif
    }
}
