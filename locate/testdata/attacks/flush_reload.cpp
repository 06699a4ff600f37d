// Flush+Reload behind a template, a range-for and std::chrono.
#include <chrono>
#include <vector>

#include "../specimen.h"

namespace channel {

char watched[PAGE] PAGE_ALIGNED;

template <class Clock> class Receiver {
  public:
    void add(const char *line) { lines_.push_back(line); }

    NOINLINE void probe() {
        for (const char *line : lines_) { // the loop
            auto start = Clock::now();
            touch(line);
            discarded = (Clock::now() - start).count();
            flush(line);
        }
    }

  private:
    std::vector<const char *> lines_;
};

} // namespace channel

int main(int argc, char **argv) {
    channel::Receiver<std::chrono::steady_clock> receiver;
    for (int i = 0; i < 4; i++)
        receiver.add(channel::watched + i * 4 * LINE);
    for (long round = rounds(argc, argv, 1000); round > 0; round--)
        receiver.probe();
}
