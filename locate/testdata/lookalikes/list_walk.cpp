// Walks a std::list whose nodes sorting has scattered, timing each pass with std::chrono.
#include <chrono>
#include <list>

#include "../specimen.h"

struct Record {
    uint64_t key;
    char payload[104];
    bool operator<(const Record &other) const { return key < other.key; }
};

NOINLINE uint64_t walk(const std::list<Record> &records) {
    uint64_t sum = 0;
    for (const Record &record : records) // the loop
        sum += record.key;
    return sum;
}

int main(int argc, char **argv) {
    std::list<Record> records(1 << 15);
    uint64_t state = 1;
    for (Record &record : records)
        record.key = next_random(&state);
    records.sort();
    for (long round = rounds(argc, argv, 40); round > 0; round--) {
        auto start = std::chrono::steady_clock::now();
        records.front().key = walk(records);
        discarded = (std::chrono::steady_clock::now() - start).count();
    }
}
