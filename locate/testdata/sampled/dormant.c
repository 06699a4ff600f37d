// Holds a Flush+Reload loop that it never runs, and is busy with the loop's helpers.
#include "../specimen.h"

char watched[PAGE] PAGE_ALIGNED;
static volatile int armed;

NOINLINE uint64_t stamp(void) { return now(); }

int main(int argc, char **argv) {
    for (long round = rounds(argc, argv, 1000); round > 0; round--) {
        discarded = stamp();
        for (int i = 0; i < armed; i++) {
            uint64_t start = stamp();
            touch(watched);
            discarded = stamp() - start;
            flush(watched);
        }
    }
}
