// Polls a flag until a deadline, again and again.
#include "../specimen.h"

static volatile int ready;

int main(int argc, char **argv) {
    for (long round = rounds(argc, argv, 2000); round > 0; round--)
        for (uint64_t deadline = now() + 2000; !ready && now() < deadline;)
            _mm_pause();
}
