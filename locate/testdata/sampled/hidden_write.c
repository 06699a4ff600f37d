// Reads, updates and writes back a record, and times the read. The update is behind a pointer, so
// the instructions alone show a clean line that is flushed and reloaded.
#include "../specimen.h"

static void update(char *record, long value) { memcpy(record, &value, sizeof value); }
void (*volatile updater)(char *, long);

int main(int argc, char **argv) {
    char *record = aligned_alloc(PAGE, PAGE);
    updater = update;
    for (long round = rounds(argc, argv, 1000); round > 0; round--) {
        uint64_t start = now();
        touch(record);
        discarded = now() - start;
        updater(record, round);
        flush(record);
    }
}
