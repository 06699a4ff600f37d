// Prime+Probe with the conduct of research code, which comes closest to profiled work: it follows links,
// checks its sums, and keeps its times in several ways. Each set lies in memory of its own.
#include <sys/mman.h>

#include "../cases.h"
#include "../specimen.h"

enum { SETS = 8, ROUNDS = 1000 };

struct node {
    struct node *next, *previous;
    uint64_t filler, time;
};

static volatile int ways = 12;
static char *memory;
uint64_t times[ROUNDS], totals[SETS], evictions;

static struct node *node_at(int set, int way) { return (struct node *)(memory + way * PAGE + (set + 5) * LINE); }

static void link_sets(int is_ring) {
    if (memory)
        return;
    memory = mmap(NULL, ways * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int set = 0; set < SETS; set++)
        for (int way = 0; way < ways; way++) {
            struct node *next = is_ring || way + 1 < ways ? node_at(set, (way + 1) % ways) : NULL;
            struct node *previous = is_ring || way > 0 ? node_at(set, (way + ways - 1) % ways) : NULL;
            *node_at(set, way) = (struct node){next, previous, 1, 0};
        }
}

NOINLINE static void go_round(struct node *first) {
    volatile struct node *node = first;
    do
        node = node->next;
    while (node != first);
}

void ring_that_each_probe_primes(void) {
    link_sets(1);
    struct node *first = node_at(0, 0);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = now();
        go_round(first);
        times[round] = now() - start;
    }
}

void rings_with_a_total_for_each_set(void) {
    link_sets(1);
    for (int round = 0; round < ROUNDS / SETS; round++) {
        for (int set = 0; set < SETS; set++)
            go_round(node_at(set, 0));
        for (int set = 0; set < SETS; set++) {
            struct node *first = node_at(set, 0);
            uint64_t start = clock_now();
            go_round(first);
            totals[set] += clock_now() - start;
        }
    }
}

void list_that_holds_its_own_times(void) {
    link_sets(0);
    struct node *first = node_at(0, 0), *last = node_at(0, ways - 1);
    for (int round = 0; round < ROUNDS; round++) {
        for (volatile struct node *node = first; node; node = node->next) {}
        for (volatile struct node *node = last; node;) {
            uint64_t start = now();
            struct node *previous = node->previous;
            node->time = now() - start;
            node = previous;
        }
    }
}

NOINLINE static uint64_t sum_of(uint64_t *const *table, int count) {
    uint64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += *(volatile uint64_t *)table[i];
    return sum;
}

void table_with_a_checked_sum(void) {
    link_sets(0);
    int count = ways;
    uint64_t *table[count];
    for (int way = 0; way < count; way++)
        table[way] = &node_at(0, way)->filler;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t sum = sum_of(table, count);
        uint64_t start = now();
        sum += sum_of(table, count);
        evictions += now() - start > 200;
        if (sum != 2u * count)
            abort();
    }
}

void set_that_writes_prime(void) {
    link_sets(0);
    int count = ways;
    for (int round = 0; round < ROUNDS; round++) {
        for (int way = 0; way < count; way++)
            ((volatile struct node *)node_at(0, way))->filler = round;
        uint64_t start = now();
        for (int way = 0; way < count; way++)
            touch(node_at(0, way));
        times[round] = now() - start;
    }
}

int main(int argc, char **argv) { RUN_CASE(argc, argv, NULL, 0, 0); }
