// Flush+Reload on a mapped file, with the flush and the timer in functions of their own.
#include <sys/mman.h>

#include "../specimen.h"

NOINLINE void evict(const char *line) { flush(line); }
NOINLINE uint64_t stamp(void) { return now(); }

NOINLINE uint64_t reload(const char *line) {
    uint64_t start = stamp();
    touch(line);
    return stamp() - start;
}

NOINLINE void probe(const char *line, long count) {
    for (long round = 0; round < count; round++) { // the loop
        evict(line);
        for (uint64_t slot = stamp() + 200; stamp() < slot;)
            _mm_pause();
        discarded = reload(line);
    }
}

int main(int argc, char **argv) {
    static const char zeros[PAGE];
    FILE *file = tmpfile();
    if (!file || fwrite(zeros, PAGE, 1, file) != 1 || fflush(file))
        return 1;
    const char *mapped = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fileno(file), 0);
    if (mapped == MAP_FAILED)
        return 1;
    probe(mapped + 5 * LINE, rounds(argc, argv, 1000));
    return munmap((void *)mapped, PAGE);
}
