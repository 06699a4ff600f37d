// Appends to a log as persistent memory wants: write, flush, fence. The header's line is read,
// rewritten and flushed for every record, and TIMED measures each commit.
#include "../specimen.h"

enum { RECORDS = 1 << 14 };

struct {
    volatile uint64_t count;
    char padding[LINE - sizeof(uint64_t)];
    volatile uint64_t records[RECORDS][LINE / sizeof(uint64_t)];
} journal PAGE_ALIGNED;

NOINLINE void persist(const volatile void *line) {
#ifdef TIMED
    uint64_t start = now();
#endif
    flush(line);
    _mm_sfence();
#ifdef TIMED
    discarded = now() - start;
#endif
}

int main(int argc, char **argv) {
    for (long round = rounds(argc, argv, RECORDS); round > 0; round--) {
        volatile uint64_t *record = journal.records[journal.count % RECORDS];
        record[0] = round;
        persist(record);
        journal.count++;
        persist(&journal.count);
    }
}
