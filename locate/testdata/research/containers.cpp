// The attacks as C++ writes them, over the containers and clocks of its library.
#include <chrono>
#include <list>
#include <vector>

#include "research.h"

class EvictionSet {
    std::vector<volatile char *> lines;

  public:
    void walk() const {
        for (volatile char *line : lines)
            *line;
    }

    uint64_t time() const {
        uint64_t start = fenced_time();
        walk();
        return fenced_time() - start;
    }
};

CASE prime_vectors(const struct settings &s, const std::vector<EvictionSet> &sets, std::vector<uint64_t> &times) {
    for (int round = 0; round < s.rounds; round++)
        for (const EvictionSet &set : sets)
            times.push_back(set.time());
}

CASE prime_list_by_the_steady_clock(const struct settings &s, const std::list<const char *> &lines) {
    using clock = std::chrono::steady_clock;
    for (int round = 0; round < s.rounds; round++) {
        for (const char *line : lines)
            access_line(line);
        sched_yield();
        clock::time_point start = clock::now();
        for (const char *line : lines)
            access_line(line);
        discarded += clock::now() - start > std::chrono::nanoseconds(s.threshold);
    }
}

CASE evict_by_a_vector(const struct settings &s, const EvictionSet &set, const char *line) {
    for (int round = 0; round < s.rounds; round++) {
        set.walk();
        discarded += time_access(line) < s.threshold;
    }
}

CASE hammer_a_vector(const struct settings &s, std::vector<volatile char *> &lines) {
    for (int round = 0; round < s.rounds; round++) {
        for (size_t i = 0; i < lines.size(); i++)
            *lines[i];
        for (volatile char *line : lines)
            flush_line(line);
    }
}

CASE benign_length_of_a_list(const struct settings &s, const std::list<int> &queue) {
    using clock = std::chrono::steady_clock;
    clock::duration spent{};
    for (int round = 0; round < s.rounds; round++) {
        clock::time_point start = clock::now();
        discarded = std::distance(queue.begin(), ++queue.rbegin().base());
        spent += clock::now() - start;
    }
    discarded = spent.count();
}
