// Many ways to write a probe, and to look like one. A function's name begins with what it is.
#include <sched.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "../cases.h"
#include "../specimen.h"

#define CASE __attribute__((noipa)) void
#define HELPER __attribute__((noipa)) static
#define REPEAT for (int round = 0; round < 1000; round++)
#define REPEAT_A_LITTLE for (int round = 0; round < 10; round++)

char watched[PAGE] PAGE_ALIGNED;
char large[1 << 22] PAGE_ALIGNED;
volatile int lines = 8;
char *volatile target;

INLINE uint64_t timed_touch(const volatile void *line) {
    uint64_t start = now();
    touch(line);
    return now() - start;
}

INLINE uint64_t timed_flush(const volatile void *line) {
    uint64_t start = now();
    flush(line);
    return now() - start;
}

struct monitor {
    struct monitor *next;
    char *line;
    long hits;
};

CASE reload_from_table_in_slots(struct monitor *table) {
    REPEAT {
        uint64_t slot = now();
        for (int i = 0; i < lines; i++) {
            table[i].hits += timed_touch(table[i].line) < 100;
            flush(table[i].line);
        }
        while (now() - slot < 2000)
            sched_yield();
    }
}

CASE reload_from_list_by_gettimeofday(struct monitor *head) {
    REPEAT for (struct monitor *m = head; m; m = m->next) {
        struct timeval start, end;
        gettimeofday(&start, NULL);
        touch(m->line);
        gettimeofday(&end, NULL);
        m->hits += end.tv_usec == start.tv_usec;
        flush(m->line);
    }
}

unsigned bound = 16;

CASE reload_beside_a_flushed_bound(void) {
    REPEAT {
        for (int i = 0; i < 64; i++)
            flush(&watched[i * LINE]);
        for (int i = 0; i < lines; i++) {
            flush(&bound);
            discarded = bound;
        }
        for (int i = 0; i < 64; i++)
            discarded = timed_touch(&watched[((i * 167 + 13) & 63) * LINE]);
    }
}

CASE reload_after_a_sender_wrote_one_line(void) {
    REPEAT {
        for (int i = 0; i < 64; i++)
            flush(&watched[i * LINE]);
        watched[(round & 63) * LINE] = 1;
        for (int i = 0; i < 64; i++)
            discarded = timed_touch(&watched[i * LINE]);
    }
}

HELPER void evict_line(const void *line) { flush(line); }
HELPER uint64_t read_timer(void) { return now(); }
struct operations {
    void (*flush)(const void *);
    uint64_t (*now)(void);
} operations = {evict_line, read_timer};

CASE reload_through_pointers(struct operations *use) {
    REPEAT {
        use->flush(watched);
        uint64_t start = use->now();
        touch(watched);
        discarded = use->now() - start;
    }
}

CASE reload_on_the_stack_by_system_call(void) {
    static struct timespec stamps[1000][2];
    volatile char own[4 * LINE] = {0};
    REPEAT {
        flush(&own[2 * LINE]);
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &stamps[round][0]);
        touch(&own[2 * LINE]);
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &stamps[round][1]);
    }
}

CASE reload_timed_across_iterations(void) {
    uint64_t start = now();
    REPEAT {
        touch(watched);
        discarded = now() - start;
        flush(watched);
        start = now();
    }
}

CASE reload_of_two_lines_at_once(void) {
    REPEAT {
        for (int i = 0; i < 2; i++)
            flush(&watched[i * 1024]);
        uint64_t start = now();
        for (int i = 0; i < 2; i++)
            touch(&watched[i * 1024]);
        discarded = now() - start;
    }
}

CASE timedflush_by_remainder(void) { REPEAT discarded = timed_flush(target + round % lines * LINE); }

HELPER uint64_t checked_clock(void) {
    struct timespec time;
    if (clock_gettime(CLOCK_MONOTONIC, &time))
        abort();
    return time.tv_nsec;
}

CASE timedflush_by_a_clock_that_may_fail(void) {
    REPEAT {
        uint64_t start = checked_clock();
        flush(watched);
        discarded = checked_clock() - start;
    }
}

CASE hammer_at_a_variable_stride(char *base, int count, int stride) {
    REPEAT {
        for (int i = 0; i < count; i++)
            touch(base + i * stride);
        for (int i = 0; i < count; i++)
            flush(base + i * stride);
    }
}

CASE hammer_until_a_bit_flips(volatile char *a, volatile char *b) {
    while (*a == 0 && *b == 0) {
        flush(a);
        flush(b);
    }
}

CASE hammer_from_table(void) {
    static char *table[4];
    for (int i = 0; i < 4; i++)
        table[i] = watched + i * 1024;
    REPEAT {
        for (int i = 0; i < 4; i++)
            touch(table[i]);
        for (int i = 0; i < 4; i++)
            flush(table[i]);
    }
}

CASE hammer_until_a_deadline(void) {
    uint64_t deadline = clock_now() + 1000;
    do
        REPEAT {
            touch(&watched[round % 3 * 1024]);
            flush(&watched[round % 3 * 1024]);
        }
    while (clock_now() < deadline);
}

CASE prime_unrolled(void) {
    REPEAT {
        uint64_t start = now();
        touch(large), touch(large + PAGE), touch(large + 2 * PAGE), touch(large + 3 * PAGE);
        touch(large + 4 * PAGE), touch(large + 5 * PAGE), touch(large + 6 * PAGE), touch(large + 7 * PAGE);
        discarded = now() - start;
    }
}

HELPER void persist(const void *start, size_t size) {
    for (uintptr_t line = (uintptr_t)start & -LINE; line < (uintptr_t)start + size; line += LINE)
        discarded = timed_flush((void *)line);
}

CASE benign_copy_and_persist(const char *record) {
    REPEAT {
        char *slot = large + round % 100 * 256;
        memcpy(slot, record, lines * 20);
        persist(slot, lines * 20);
    }
}

CASE benign_store_with_timed_reads(uint64_t (*entries)[8]) {
    REPEAT {
        uint64_t *entry = entries[round * 2654435761u % 1024];
        entry[1] += round;
        flush(entry);
        discarded = timed_touch(entry);
    }
}

CASE benign_list_of_dirty_lines(void) {
    char *dirty[16];
    REPEAT {
        for (int i = 0; i < lines; i++) {
            char *line = large + rand() % 65536 * LINE;
            ++*line;
            dirty[i] = line;
        }
        for (int i = 0; i < lines; i++)
            discarded = timed_flush(dirty[i]);
    }
}

CASE benign_write_to_an_earlier_field(void) {
    static struct { volatile uint64_t first, second, third; } record __attribute__((aligned(LINE)));
    REPEAT {
        record.first = round;
        discarded = record.third;
        flush(&record.third);
    }
}

CASE benign_flush_behind_a_scan(void) {
    REPEAT_A_LITTLE for (size_t i = 0; i < sizeof large; i += LINE) {
        touch(&large[i]);
        flush(&large[i]);
    }
}

CASE benign_flush_behind_a_cursor(void) {
    static char *cursor = large;
    REPEAT {
        touch(cursor);
        flush(cursor);
        cursor += LINE;
    }
}

CASE benign_random_uncached_reads(void) {
    uint64_t state = 1;
    REPEAT {
        char *line = large + (next_random(&state) >> 48) * LINE;
        touch(line);
        flush(line);
    }
}

CASE benign_polling(volatile int *flag) {
    REPEAT do flush(flag);
    while (!*flag);
}

CASE benign_cold_look_ups(uint32_t *table, int size) {
    REPEAT_A_LITTLE {
        for (int i = 0; i < size; i += 16)
            flush(&table[i]);
        for (int i = 0; i < 100; i++)
            discarded = timed_touch(&table[rand() % size]);
    }
}

CASE benign_cold_chase(void **node, size_t size) {
    REPEAT_A_LITTLE {
        for (size_t i = 0; i < size; i += LINE)
            flush(&large[i]);
        for (int hop = 0; hop < 1000; hop++) {
            uint64_t start = now();
            node = *(void *volatile *)node;
            discarded = now() - start;
        }
    }
}

CASE benign_timed_flush_of_a_buffer(void) {
    REPEAT {
        uint64_t start = now();
        for (int i = 0; i < 4; i++)
            flush(&watched[i * LINE]);
        discarded = now() - start;
        for (int i = 0; i < 4 * LINE; i++)
            touch(&watched[i]);
    }
}

struct arguments {
    void *pointer;
    long first, second;
};

// arguments_for also sets up the memory that a case is to work on.
HELPER struct arguments arguments_for(const char *name) {
    static struct monitor monitors[8];
    static int is_ready = 1;
    target = watched;
    if (strstr(name, "reload_from_")) {
        for (int i = 0; i < 8; i++)
            monitors[i] = (struct monitor){i < 7 ? &monitors[i + 1] : NULL, watched + i * LINE};
        return (struct arguments){monitors};
    }
    if (strstr(name, "through_pointers"))
        return (struct arguments){&operations};
    if (strstr(name, "variable_stride"))
        return (struct arguments){watched, 8, 8 * LINE};
    if (strstr(name, "timed_reads"))
        return (struct arguments){large};
    if (strstr(name, "polling"))
        return (struct arguments){&is_ready};
    if (strstr(name, "look_ups"))
        return (struct arguments){large, sizeof large / sizeof(uint32_t)};
    if (strstr(name, "chase"))
        return (struct arguments){link_ring(large, sizeof large / LINE, LINE), sizeof large};
    return (struct arguments){watched};
}

int main(int argc, char **argv) {
    if (lines == 0) // never: it only shows the code where the pointers lead
        reload_through_pointers(&operations);
    struct arguments with = arguments_for(argv[1]);
    RUN_CASE(argc, argv, with.pointer, with.first, with.second);
}
