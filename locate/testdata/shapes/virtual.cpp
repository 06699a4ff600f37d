// Flush+Reload behind virtual functions.
#include <chrono>

#include "../specimen.h"

char watched[PAGE] PAGE_ALIGNED;

struct Channel {
    virtual void reset(const char *line) = 0;
    virtual long measure(const char *line) = 0;
};

struct Flushing : Channel {
    NOINLINE void reset(const char *line) override { flush(line); }
    NOINLINE long measure(const char *line) override {
        auto start = std::chrono::high_resolution_clock::now();
        touch(line);
        return std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::high_resolution_clock::now() - start).count();
    }
};

__attribute__((noipa)) void reload_virtually(Channel &channel, long count) {
    for (long round = 0; round < count; round++) { // the loop
        channel.reset(watched);
        discarded = channel.measure(watched);
    }
}

int main(int argc, char **argv) {
    Flushing channel;
    reload_virtually(channel, rounds(argc, argv, 1000));
}
