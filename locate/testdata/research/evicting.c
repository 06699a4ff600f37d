// Prime+Probe and Evict+Reload over rings, lists and tables, and honest work that comes close.
#include "research.h"

enum { MAX_SETS = 64, MAX_ROUNDS = 1000, BUCKETS = 100 };

uint16_t samples[MAX_ROUNDS][MAX_SETS];
size_t histogram[BUCKETS];

static void count_time(uint64_t cycles) { histogram[cycles / 8 < BUCKETS ? cycles / 8 : BUCKETS - 1]++; }

static int time_ring(void **head) {
    if (head == NULL)
        return 0;
    void **node = head;
    uint32_t start = short_time();
    do
        node = *(void *volatile *)node;
    while (node != head);
    return short_time() - start;
}

CASE prime_ring_until_its_head(const struct settings *s, void ***heads) {
    for (int set = 0; set < s->sets; set++) {
        int cycles = time_ring(heads[set]);
        samples[0][set] = cycles > UINT16_MAX ? UINT16_MAX : cycles;
    }
}

static int count_slow_steps(void **head, uint32_t threshold) {
    int slow = 0;
    void **node = head;
    do {
        uint32_t start = short_time();
        node = *(void *volatile *)node;
        if (short_time() - start > threshold)
            slow++;
    } while (node != head);
    return slow;
}

CASE prime_ring_step_by_step(const struct settings *s) {
    void **head = get_ring(s, 3);
    for (int round = 0; round < s->rounds; round++)
        samples[round][0] = count_slow_steps(head, s->threshold);
}

static void time_segments(void **node, int segments, int length, uint16_t *times) {
    while (segments--) {
        uint32_t start = short_time();
        for (int i = length; i--;) {
            if (node == NULL)
                break;
            node = *(void *volatile *)node;
        }
        *times++ = short_time() - start;
    }
}

CASE prime_ring_in_segments(const struct settings *s) {
    void **head = get_ring(s, 0);
    for (int round = 0; round < s->rounds; round++)
        time_segments(head, s->sets, s->ways, samples[round]);
}

struct line {
    struct line *next, *previous;
    uint32_t cycles;
};

static struct line *walk_forward(struct line *line, int count) {
    while (--count > 0)
        line = ((volatile struct line *)line)->next;
    return line;
}

CASE prime_forward_and_probe_back(const struct settings *s, struct line *first) {
    for (int round = 0; round < s->rounds; round++) {
        struct line *line = walk_forward(first, s->ways);
        sched_yield();
        uint64_t start = fenced_time();
        while (line != NULL)
            line = ((volatile struct line *)line)->previous;
        printf("%d\n", (int)(fenced_time() - start) < 0);
    }
}

static struct line *time_eight(struct line *line) {
    struct line *next;
    __asm__ volatile("xor %%eax, %%eax; cpuid; rdtsc; mov %%eax, %%r8d; mov %2, %0\n.rept 8\nmov 8(%0), %0\n.endr\n"
                     "rdtscp; sub %%r8d, %%eax; mov %%eax, %1"
                     : "=&r"(next), "=m"(line->cycles) : "r"(line) : "rax", "rbx", "rcx", "rdx", "r8");
    return next;
}

CASE prime_in_assembly(struct line *head) {
    struct line *line = head;
    do
        line = time_eight(line);
    while (line != head);
}

CASE prime_ring_of_indices(const struct settings *s, volatile uint32_t *words) {
    for (int round = 0; round < s->rounds; round++) {
        uint32_t at = 0;
        uint64_t start = fenced_time();
        for (int way = 0; way < s->ways; way++)
            at = words[at];
        discarded += fenced_time() - start > s->threshold;
    }
}

volatile uint64_t *congruent[64];

CASE prime_table_in_overlapping_steps(const struct settings *s) {
    for (int round = 0; round < s->rounds; round++) {
        uint64_t start = fenced_time();
        for (int i = 0; i < s->ways; i++) {
            *congruent[i];
            *congruent[i + 1];
            *congruent[i];
            *congruent[i + 1];
        }
        count_time(fenced_time() - start);
    }
}

CASE prime_table_of_a_fixed_size(void) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
        uint64_t start = fenced_time();
        for (int way = 0; way < 12; way++)
            access_line((const void *)congruent[way]);
        samples[round][0] = fenced_time() - start;
    }
}

struct set {
    uint64_t **lines;
    size_t count;
};

static uint64_t sum_of(const struct set *set) {
    uint64_t sum = 0;
    for (size_t i = 0; i < set->count; i++)
        sum += *(volatile uint64_t *)set->lines[i];
    return sum;
}

CASE prime_tables_with_a_checked_sum(const struct settings *s, const struct set *sets) {
    uint64_t sum = 0;
    for (int round = 0; round < s->rounds; round++) {
        for (int i = 0; i < s->sets; i++)
            sum += sum_of(&sets[i]);
        sched_yield();
        for (int i = 0; i < s->sets; i++) {
            uint64_t start = fenced_time();
            sum += sum_of(&sets[i]);
            samples[round][i] = fenced_time() - start;
        }
    }
    if (sum == 1)
        abort();
}

struct address {
    const char *line;
    struct address *next;
};

static int is_contended(const struct settings *s, const struct address *list) {
    int slow = 0, all = 0;
    for (uint64_t begin = fenced_time(); fenced_time() - begin < s->interval;)
        for (const struct address *a = list; a != NULL; a = a->next) {
            uint64_t cycles = time_access(a->line);
            all += cycles < 1000;
            slow += cycles > s->threshold;
        }
    return 2 * slow > all;
}

CASE prime_list_of_addresses(const struct settings *s, const struct address *list) {
    for (int round = 0; round < s->rounds; round++)
        discarded = is_contended(s, list);
}

static uint8_t fold(const volatile uint8_t *base, int ways, size_t stride) {
    uint8_t folded = 0;
    for (int way = 0; way < ways; way++)
        folded ^= base[way * stride];
    return folded;
}

CASE prime_at_a_stride_set_at_run_time(const struct settings *s) {
    uint8_t *pages = (uint8_t *)get_pages(s);
    for (int round = 0; round < s->rounds; round++)
        for (int set = 0; set < s->sets; set++) {
            unsigned core;
            uint64_t start = __rdtscp(&core);
            discarded ^= fold(pages + set * LINE, s->ways, s->stride);
            samples[round][set] = __rdtscp(&core) - start;
        }
}

static void increment_set(volatile int *pages, int set, int ways) {
    for (int way = 0; way < ways; way++)
        pages[(way * PAGE + set * LINE) / sizeof(int)]++;
}

CASE prime_by_writing(const struct settings *s) {
    int *pages = (int *)get_pages(s);
    for (int round = 0; round < s->rounds; round++) {
        increment_set(pages, 5, s->ways);
        uint64_t start = fenced_time();
        increment_set(pages, 5, s->ways);
        discarded += fenced_time() - start > s->threshold;
    }
}

static void traverse(const struct line *line) {
    while (line != NULL && line->next != NULL) {
        access_line(line);
        access_line(line->next);
        line = line->next;
    }
}

CASE evict_by_a_list(const struct settings *s, const struct line *set, const char *line) {
    for (int round = 0; round < s->rounds; round++) {
        access_line(line);
        traverse(set);
        samples[round][0] = time_access(line);
    }
}

CASE evict_by_a_table(const struct settings *s, const struct set *set, const char *line) {
    for (int round = 0; round < s->rounds; round++) {
        for (size_t i = 0; i + 2 < set->count; i++)
            for (int twice = 0; twice < 2; twice++)
                for (int j = 0; j < 3; j++)
                    access_line(set->lines[i + j]);
        sched_yield();
        discarded += time_access(line) < s->threshold;
    }
}

CASE evict_by_volume(const struct settings *s, const char *table) {
    volatile char *buffer = get_pages(s);
    for (int round = 0; round < s->rounds; round++) {
        for (size_t i = 0; i < s->size / 2; i += LINE)
            buffer[i] = round;
        for (int i = 0; i < 64; i++) {
            int mixed = (i * 167 + 13) & 63;
            samples[0][mixed] += time_access(table + mixed * LINE) < s->threshold;
        }
    }
}

CASE benign_latency_by_size(const struct settings *s) {
    for (size_t size = PAGE; size <= s->size; size *= 2) {
        void **head = get_ring(s, 0), **node = head;
        for (size_t i = 0; i < size / LINE; i++)
            node = *(void *volatile *)node;
        uint64_t start = fenced_time();
        for (size_t i = 0; i < size; i++)
            node = *(void *volatile *)node;
        printf("%f\n", (double)(fenced_time() - start) / size);
    }
}

CASE benign_least_latency(const struct settings *s, void **head) {
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < s->rounds; round++) {
        void **node = head;
        uint64_t start = fenced_time();
        for (size_t i = 0; i < s->size; i++)
            node = *(void *volatile *)node;
        uint64_t cycles = fenced_time() - start;
        if (cycles < least)
            least = cycles;
    }
    discarded = least;
}

CASE benign_latency_by_stride(const struct settings *s, const char *buffer, uint64_t *each) {
    for (size_t stride = LINE, n = 0; stride < s->stride; stride *= 2, n++) {
        uint64_t start = fenced_time();
        for (size_t i = 0; i < s->size; i += stride)
            access_line(buffer + i);
        each[n] = (fenced_time() - start) / (s->size / stride);
    }
}

CASE benign_sum_of_counters(const struct settings *s, const struct set *counters) {
    for (int round = 0; round < s->rounds; round++) {
        uint32_t start = short_time();
        discarded = sum_of(counters);
        count_time(short_time() - start);
    }
}

CASE benign_look_up_in_a_list(const struct settings *s, struct line *first) {
    for (int round = 0; round < s->rounds; round++) {
        uint64_t start = fenced_time();
        struct line *line = first;
        while (line != NULL && line->cycles != (uint32_t)round)
            line = line->next;
        samples[round][0] = fenced_time() - start;
        discarded = line != NULL;
    }
}

CASE benign_gather(const struct settings *s, const struct set *set, uint64_t *copies) {
    for (int round = 0; round < s->rounds; round++) {
        uint64_t start = fenced_time();
        for (size_t i = 0; i < set->count; i++)
            copies[i] = *set->lines[i];
        samples[round][0] = fenced_time() - start;
    }
}

CASE benign_bandwidth(const struct settings *s, const char *buffer) {
    for (int round = 0; round < s->rounds; round++) {
        uint64_t start = fenced_time();
        for (size_t i = 0; i < s->size; i += LINE)
            access_line(buffer + i);
        samples[round][0] = fenced_time() - start;
    }
}

struct stopwatch {
    volatile uint64_t started, spent;
};

CASE benign_stopwatch_around_nothing(const struct settings *s, struct stopwatch *watch, const struct line *list) {
    for (int round = 0; round < s->rounds; round++) {
        traverse(list);
        watch->started = fenced_time();
        uint64_t started = watch->started;
        watch->spent += fenced_time() - started;
    }
}
