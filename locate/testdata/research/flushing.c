// The attacks that flush, their halves, and honest work that comes close.
#include "research.h"

#ifdef _WIN32
__declspec(dllimport) void *MapViewOfFile(void *mapping, unsigned access, unsigned high, unsigned low, size_t size);
static const char *map_own_file(intptr_t file) { return MapViewOfFile((void *)file, 4, 0, 0, PAGE); }
#else
#include <sys/mman.h>
static const char *map_own_file(intptr_t file) { return mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file, 0); }
#endif

// The array is not aligned, and shares its first line with a variable that the loop stores to.
struct {
    uint8_t junk;
    uint8_t array[32 * LINE];
} unaligned PAGE_ALIGNED;

CASE reload_of_an_unaligned_array(const struct settings *s) {
    static int hits[32];
    for (int round = 0; round < s->rounds; round++) {
        for (int i = 0; i < 32; i++)
            _mm_clflush(&unaligned.array[i * LINE]);
        *(volatile uint8_t *)&unaligned.junk &= unaligned.array[round % 32 * LINE];
        for (int i = 0; i < 32; i++) {
            unsigned core;
            int mixed = (i * 13 + 5) & 31;
            volatile uint8_t *line = &unaligned.array[mixed * LINE];
            uint64_t start = __rdtscp(&core);
            core = *line;
            hits[mixed] += __rdtscp(&core) - start <= s->threshold;
        }
    }
    discarded = hits[0];
}

static NOINLINE uint64_t calibrate(int rounds) {
    char own[4 * LINE] = {0};
    uint64_t hits = 0, misses = 0;
    for (int round = 0; round < rounds; round++)
        hits += time_access(own + 2 * LINE);
    for (int round = 0; round < rounds; round++) {
        flush_line(own + 2 * LINE);
        misses += time_access(own + 2 * LINE);
    }
    return (hits + misses) / 2 / rounds;
}

static NOINLINE void watch(const char *line, int rounds, uint64_t threshold) {
    for (int round = 0; round < rounds; round++) {
        uint64_t cycles = time_access(line);
        flush_line(line);
        if (cycles < threshold)
            discarded++;
        sched_yield();
    }
}

CASE reload_after_calibration(const struct settings *s) { watch(get_page(), s->rounds, calibrate(s->rounds)); }

static void flush_slowly(const void *line) { _mm_clflush(line); }
static void flush_quickly(const void *line) { __asm__ volatile("clflushopt (%0)" : : "r"(line) : "memory"); }
static void choose_and_flush(const void *line);
static void (*chosen_flush)(const void *) = choose_and_flush;

static void choose_and_flush(const void *line) {
    chosen_flush = settings.ways > 16 ? flush_quickly : flush_slowly;
    chosen_flush(line);
}

CASE reload_by_a_flush_chosen_on_first_use(const struct settings *s, const char *line) {
    for (int round = 0; round < s->rounds; round++) {
        chosen_flush(line);
        discarded += time_access(line) < s->threshold;
    }
}

static void flush_once(const void *line) { flush_line(line); }
static void flush_and_wait(const void *line) { flush_line(line), _mm_mfence(); }
static void (*flush_if_set)(const void *);
static NOINLINE void (*best_flush(void))(const void *) { return settings.ways > 16 ? flush_once : flush_and_wait; }
void set_up_flush(void) { flush_if_set = best_flush(); }

CASE hammer_by_a_flush_chosen_elsewhere(const struct settings *s, const char *a, const char *b) {
    for (int round = 0; round < s->rounds; round++) {
        access_line(a);
        access_line(b);
        flush_if_set(a);
        flush_if_set(b);
    }
}

struct range {
    const char *start;
    volatile size_t length;
};

CASE timedflush_beside_a_length(const struct settings *s, const struct range *ranges) {
    for (int round = 0; round < s->rounds; round++)
        for (int i = 0; i < s->lines; i++) {
            uint64_t start = fenced_time();
            if (ranges->length > 0)
                flush_line(ranges[i].start);
            discarded += fenced_time() - start > s->threshold;
        }
}

CASE hammer_with_a_checked_sum(const struct settings *s) {
    char *page = get_page();
    for (int burst = 0; burst < 10; burst++) {
        volatile uint32_t *lines[4];
        for (int i = 0; i < 4; i++)
            lines[i] = (uint32_t *)(page + rand() % 64 * LINE);
        uint32_t sum = 0;
        for (int round = 0; round < s->rounds; round++) {
            for (int i = 0; i < 4; i++)
                sum += *lines[i] + 1;
            for (int i = 0; i < 4; i++)
                flush_line(lines[i]);
        }
        if (sum == 0)
            exit(1);
    }
}

CASE hammer_from_an_array_of_variable_length(const struct settings *s) {
    char *page = get_page();
    int count = s->lines;
    volatile char *lines[count];
    for (int i = 0; i < count; i++)
        lines[i] = page + rand() % 64 * LINE;
    for (int round = 0; round < s->rounds; round++) {
        for (int i = 0; i < count; i++)
            *lines[i];
        for (int i = 0; i < count; i++)
            flush_line(lines[i]);
    }
}

static void wait_for_a_slow_load(const char *line, uint64_t threshold) {
    uint64_t start = 0, end = 0;
    for (int tries = 0; end - start < threshold && tries < 100; tries++) {
        start = fenced_time();
        access_line(line);
        flush_line(line);
        end = fenced_time();
    }
}

CASE hammer_after_a_timed_wait(const struct settings *s, const char **lines) {
    for (int burst = 0; burst < 10; burst++) {
        wait_for_a_slow_load(lines[0], s->threshold);
        for (int round = 0; round < s->rounds; round++) {
            _mm_mfence();
            for (int i = 0; i < s->lines; i++)
                access_line(lines[i]);
            for (int i = 0; i < s->lines; i++)
                flush_line(lines[i]);
        }
    }
}

#define HAMMER_LINES(count)                                                  \
    CASE hammer_of_##count##_lines(const struct settings *s, char **lines) { \
        for (int round = 0; round < s->rounds; round++) {                    \
            for (int i = 0; i < count; i++)                                  \
                access_line(lines[i]);                                       \
            for (int i = 0; i < count; i++)                                  \
                flush_line(lines[i]);                                        \
        }                                                                    \
    }
HAMMER_LINES(18)
HAMMER_LINES(64)

struct aggressor {
    const char *line;
    struct aggressor *next;
};

CASE hammer_along_a_list(const struct settings *s, const struct aggressor *first) {
    for (int round = 0; round < s->rounds; round++)
        for (const struct aggressor *a = first; a != NULL; a = a->next) {
            access_line(a->line);
            flush_line(a->line);
        }
}

CASE flushonly_for_an_interval(const struct settings *s, const char *line, const char *bits) {
    for (int i = 0; i < s->rounds; i++)
        for (uint64_t start = fenced_time(); fenced_time() - start < s->interval;)
            if (bits[i])
                flush_line(line);
}

CASE flushonly_from_a_table(const struct settings *s, const char **lines) {
    for (int round = 0; round < s->rounds; round++) {
        for (int i = 0; i < s->lines; i++)
            flush_line(lines[i]);
        sched_yield();
    }
}

CASE timedload_of_a_mapped_file(const struct settings *s, intptr_t file) {
    const char *line = map_own_file(file) + 3 * LINE;
    for (int round = 0; round < s->rounds; round++) {
        if (time_access(line) > s->threshold)
            discarded++;
        sched_yield();
    }
}

CASE timedload_of_a_given_line(const struct settings *s, const char *line) {
    for (int round = 0; round < s->rounds; round++)
        discarded += time_access(line) > s->threshold;
}

CASE benign_cost_of_a_hit(const struct settings *s) {
    static char own[LINE];
    for (int round = 0; round < s->rounds; round++)
        discarded += time_access(own) > s->threshold;
}

CASE benign_header_written_by_a_callback(const struct settings *s, char *header, void (*update)(char *)) {
    for (int round = 0; round < s->rounds; round++) {
        update(header);
        flush_line(header);
    }
}

CASE benign_flush_of_ranges(const struct settings *s, const struct range *range) {
    for (int round = 0; round < s->rounds; round++)
        for (size_t i = 0; i < range->length; i += LINE)
            flush_line(range->start + i);
}

CASE benign_reader_of_a_sequence_lock(const struct settings *s, intptr_t file) {
    const volatile uint32_t *page = (const uint32_t *)map_own_file(file);
    for (int round = 0; round < s->rounds; round++) {
        uint32_t sequence;
        do {
            sequence = page[0];
            discarded = page[LINE];
        } while (page[0] != sequence);
    }
}
