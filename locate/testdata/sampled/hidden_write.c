// Reads, updates and writes back a record, and times the read. The update is behind a pointer, or
// with BY_READ in the kernel, so the instructions alone show a clean line that is flushed and reloaded.
#include <fcntl.h>
#include <unistd.h>

#include "../specimen.h"

static void update(char *record, long value) { memcpy(record, &value, sizeof value); }
void (*volatile updater)(char *, long);

int main(int argc, char **argv) {
    char *record = aligned_alloc(PAGE, PAGE);
    int input = open("/dev/zero", O_RDONLY);
    updater = update;
    for (long round = rounds(argc, argv, 1000); round > 0; round--) {
        uint64_t start = now();
        touch(record);
        discarded = now() - start;
#ifdef BY_READ
        discarded = read(input, record, LINE);
#else
        updater(record, round);
#endif
        flush(record);
    }
    return close(input);
}
