// Times every look-up in a hash table, most of them of a few hot keys. Between batches other work
// goes down the columns of a matrix, which empties the cache.
#include "../specimen.h"

enum { SLOTS = 1 << 18, ROWS = 32, COLUMNS = 1024, BUCKETS = 64 };

static uint64_t *table;
static uint64_t histogram[BUCKETS];
static volatile int matrix[ROWS][COLUMNS];

NOINLINE static uint64_t look_up(uint64_t key) { return table[key * 0x9e3779b97f4a7c15 >> 46]; }

NOINLINE static void other_work(void) {
    for (int column = 0; column < COLUMNS; column += 4)
        for (int row = 0; row < ROWS; row++)
            matrix[row][column]++;
}

int main(int argc, char **argv) {
    uint64_t state = 1;
    table = calloc(SLOTS, sizeof *table);
    for (long round = rounds(argc, argv, 600); round > 0; round--) {
        for (int i = 0; i < 8; i++) {
            uint64_t key = i % 4 ? next_random(&state) % 8 : next_random(&state);
            uint64_t start = now();
            discarded = look_up(key);
            histogram[(now() - start) % BUCKETS]++;
        }
        other_work();
    }
    discarded = histogram[0];
}
