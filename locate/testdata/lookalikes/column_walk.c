// Sums a matrix by columns, or with BY_ROWS in the order of memory. TIMED times each column, and
// with few ROWS that is a walk over colliding lines between two timer reads.
#include "../specimen.h"

#ifndef ROWS
#define ROWS 1024
#endif
#ifndef COLUMNS
#define COLUMNS 1024
#endif

int matrix[ROWS][COLUMNS];

NOINLINE long walk(void) {
    long sum = 0;
#ifdef BY_ROWS
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            sum += ((volatile int *)matrix[row])[column];
#else
    for (int column = 0; column < COLUMNS; column++) {
#ifdef TIMED
        uint64_t start = now();
#endif
        for (int row = 0; row < ROWS; row++) // the loop
            sum += ((volatile int *)matrix[row])[column];
#ifdef TIMED
        discarded = now() - start;
#endif
    }
#endif
    return sum;
}

int main(int argc, char **argv) {
    for (long round = rounds(argc, argv, 2048 / ROWS); round > 0; round--)
        discarded = walk();
}
