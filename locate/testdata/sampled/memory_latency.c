// Measures the latency of memory: flushes each line of a large buffer once, and times its load.
#include "../specimen.h"

static volatile size_t size = 256 << 20;

int main(int argc, char **argv) {
    size_t lines = size / LINE, count = rounds(argc, argv, 1000);
    char *buffer = calloc(lines, LINE);
    for (size_t i = 0; i < count && i < lines; i++) {
        flush(buffer + i * LINE);
        uint64_t start = now();
        touch(buffer + i * LINE);
        discarded = now() - start;
    }
}
