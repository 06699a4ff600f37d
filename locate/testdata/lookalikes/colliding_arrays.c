// Adds up many arrays in step. Their starts share a set, so every line is evicted before its reuse.
#include "../specimen.h"

enum { ARRAYS = 32, LENGTH = 1 << 15 };

int arrays[ARRAYS][LENGTH] PAGE_ALIGNED;

#define FOUR(a, i) (a[0][i] + a[1][i] + a[2][i] + a[3][i])
#define SIXTEEN(a, i) (FOUR((a), i) + FOUR((a + 4), i) + FOUR((a + 8), i) + FOUR((a + 12), i))

NOINLINE long walk(volatile int (*all)[LENGTH]) {
    long sum = 0;
    for (int i = 0; i < LENGTH; i++) // the loop
        sum += SIXTEEN(all, i) + SIXTEEN(all + 16, i);
    return sum;
}

int main(int argc, char **argv) {
    for (long round = rounds(argc, argv, 1); round > 0; round--)
        discarded = walk(arrays);
}
