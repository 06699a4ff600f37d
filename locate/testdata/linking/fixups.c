// Loops that hold all that a linker rewrites: uses of the offset table, and of thread-local storage.
#include "../specimen.h"

char watched[PAGE] PAGE_ALIGNED;
__thread volatile long shared_count;
static __thread volatile long own_counts[2][40];
extern char absent __attribute__((weak));
const void *volatile seen;

NOINLINE void tally(void) { seen = &absent; }

NOINLINE void through_the_table(long count) {
    for (long round = 0; round < count; round++) {
        flush(watched);
        tally();
        uint64_t start = now();
        touch(watched);
        discarded = now() - start;
        seen = seen == &absent ? (const void *)tally : &absent;
    }
}

NOINLINE void with_thread_storage(long count) {
    for (long round = 0; round < count; round++) {
        flush(watched);
        uint64_t start = now();
        touch(watched);
        discarded = now() - start;
        shared_count++;
        own_counts[1][round & 7] += own_counts[0][33];
    }
}

int main(int argc, char **argv) {
    through_the_table(rounds(argc, argv, 1000));
    with_thread_storage(rounds(argc, argv, 1000));
}
