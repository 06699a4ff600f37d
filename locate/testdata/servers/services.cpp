// Timed work on the standard containers, with a scoped timer.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <forward_list>
#include <memory>
#include <numeric>
#include <vector>

#include "servers.h"

namespace {

class ScopedTimer {
  public:
    explicit ScopedTimer(void (*keep)(uint64_t)) : keep_(keep) {}
    ~ScopedTimer() { keep_((std::chrono::steady_clock::now() - start_).count()); }

  private:
    void (*keep_)(uint64_t);
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct alignas(PAGE) Connection {
    std::atomic<long> bytes{0};
    int id = 0;
    bool is_idle = false;
};

constexpr int connections = 10;

std::vector<std::unique_ptr<Connection>> open_connections() {
    std::vector<std::unique_ptr<Connection>> pool;
    for (int i = 0; i < connections; i++) {
        pool.push_back(std::make_unique<Connection>());
        pool.back()->id = i;
    }
    return pool;
}

} // namespace

long answered;

CASE accumulate_over_a_vector() {
    std::vector<Connection> pool(connections);
    EACH_REQUEST {
        pool[request % connections].bytes += 512;
        ScopedTimer timer(keep_for_percentiles);
        answered += std::accumulate(pool.begin(), pool.end(), 0L, [](long sum, const Connection &c) { return sum + c.bytes; });
    }
}

CASE count_of_idle_connections() {
    auto pool = open_connections();
    EACH_REQUEST {
        ScopedTimer timer(count_in_bucket);
        for (const auto &connection : pool)
            answered += connection->is_idle;
    }
}

CASE find_in_a_forward_list() {
    std::forward_list<Connection> pool(connections);
    EACH_REQUEST {
        ScopedTimer timer(add_up_with_worst);
        answered += std::any_of(pool.begin(), pool.end(), [&](const Connection &c) { return c.id == request + 1; });
    }
}

CASE size_of_a_forward_list() {
    std::forward_list<Connection> pool(connections);
    EACH_REQUEST {
        ScopedTimer timer(keep_for_percentiles);
        answered += std::distance(pool.begin(), pool.end());
    }
}

CASE busiest_connection() {
    auto pool = open_connections();
    EACH_REQUEST {
        pool[any_below(connections)]->bytes++;
        uint64_t start = ordered_cycles();
        long most = 0;
        for (int i = 0; i < connections; i++)
            most = std::max(most, pool[i]->bytes.load());
        answered = most;
        count_if_slow(ordered_cycles() - start);
    }
}

int main(int argc, char **argv) { SERVE(argc, argv); }
