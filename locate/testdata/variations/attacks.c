// The attacks in other guises. As everywhere, they have the shape and none of the effect.
#include "variations.h"

NOINLINE static int probe_in_assembly(void *line) {
    int cycles;
    __asm__ volatile("mfence; rdtsc; mov %%eax, %%esi; mov (%1), %%eax; lfence; rdtsc; sub %%esi, %%eax; clflush (%1)" : "=a"(cycles) : "c"(line) : "esi", "edx");
    return cycles;
}

void flush_reload_in_slots(void) {
    EACH_ROUND {
        timings[round] = probe_in_assembly(watched);
        wait_a_slot();
    }
}

void flush_reload_with_one_timer_read(void) {
    EACH_ROUND {
        flush_lines(watched, 16);
        uint64_t last = now();
        for (int i = 0; i < 16; i++) {
            touch(watched + i * LINE);
            uint64_t next = now();
            discarded = next - last;
            last = next;
        }
    }
}

static uint64_t kernel_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_nsec;
}

void flush_reload_by_system_call(void) {
    EACH_ROUND {
        flush(watched);
        TIMED_BY(kernel_now, touch(watched));
        sched_yield();
    }
}

NOINLINE static void called(void) { discarded = 0; }

void flush_reload_of_code(void) {
    EACH_ROUND {
        flush(called);
        TIMED(called());
    }
}

NOINLINE static void probe_recursively(int depth) {
    if (depth > 0)
        probe_recursively(depth - 1);
    discarded = probe_in_assembly(watched);
}

void flush_reload_without_a_loop(void) { probe_recursively(ROUNDS); }

void flush_reload_with_a_writer(void) {
    EACH_ROUND {
        flush_lines(watched, 8);
        watched[round % 8 * LINE]++;
        for (int i = 0; i < 8; i++)
            TIMED(touch(watched + i * LINE));
    }
}

// A receiver's whole round, which also flushes and reads a bound. Nothing is out of bounds.
void flush_reload_with_a_bound(void) {
    static volatile int bound __attribute__((aligned(LINE))) = 16;
    for (int round = 0; round < 20; round++) {
        flush_lines(watched, 64);
        for (int i = 0; i < 30; i++) {
            flush(&bound);
            touch(watched + i % bound * LINE);
        }
        for (int i = 0; i < 64; i++)
            TIMED(touch(watched + (i * 167 + 13) % 64 * LINE));
    }
}

static sem_t to_flush, to_reload;

static void *flush_on_request(void *unused) {
    EACH_ROUND {
        sem_wait(&to_flush);
        flush(watched);
        sem_post(&to_reload);
    }
    return unused;
}

void flush_reload_across_threads(void) {
    pthread_t flusher;
    pthread_create(&flusher, NULL, flush_on_request, NULL);
    EACH_ROUND {
        sem_post(&to_flush);
        sem_wait(&to_reload);
        TIMED(touch(watched));
    }
    pthread_join(flusher, NULL);
}

void flush_flush_in_slots(void) {
    EACH_ROUND {
        TIMED(flush(watched));
        wait_a_slot();
    }
}

void hammer_on_many_sides(void) {
    EACH_ROUND {
        for (int i = 0; i < 8; i++)
            touch(watched + i * 8 * LINE);
        for (int i = 0; i < 8; i++)
            flush(watched + i * 8 * LINE);
    }
}

void hammer_with_an_eye_on_the_clock(void) {
    EACH_ROUND {
        discarded = clock_now();
        touch(watched);
        flush(watched);
    }
}

void hammer_between_checks(void) {
    for (int burst = 0; burst < 10; burst++) {
        memset(watched, 0xff, PAGE);
        for (int i = 0; i < 200; i++) {
            touch(watched);
            flush(watched);
            random_work(20);
        }
        discarded = memchr(watched, 0, PAGE) != NULL;
    }
}

void prime_probe_without_a_separate_prime(void) {
    EACH_ROUND {
        TIMED(walk_set(12, PAGE));
        wait_a_slot();
    }
}

void prime_probe_on_four_ways(void) {
    EACH_ROUND {
        walk_set(4, 1 << 16);
        TIMED(walk_set(4, 1 << 16));
    }
}

void prime_probe_of_a_large_set(void) {
    EACH_ROUND {
        walk_set(128, PAGE);
        random_work(100);
        TIMED_BY(clock_now, walk_set(128, PAGE));
    }
}

void prime_probe_in_order_of_address(void) {
    for (int round = 0; round < 50; round++) {
        for (int i = 0; i < 8 * PAGE; i += LINE)
            touch(pool + i);
        for (int i = 0; i < 8 * PAGE; i += LINE)
            TIMED(touch(pool + i));
    }
}

void evict_reload_amid_other_work(void) {
    EACH_ROUND {
        walk_set(20, 1 << 16);
        random_work(2000);
        TIMED_BY(clock_now, touch(watched + FIRST));
    }
}

void evict_reload_in_slots(void) {
    EACH_ROUND {
        discarded = now();
        walk_set(16, PAGE);
        wait_a_slot();
        TIMED(touch(watched + FIRST));
    }
}

void evict_reload_of_every_set(void) {
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 16 * PAGE; i += LINE)
            touch(pool + i);
        touch(watched + round % 64 * LINE);
        for (int i = 0; i < 64; i++)
            TIMED_BY(clock_now, touch(watched + (i * 23 + 13) % 64 * LINE));
    }
}

void evict_reload_by_memset(void) {
    EACH_ROUND {
        memset(pool, round, 1 << 16);
        TIMED(touch(watched));
    }
}

void evict_reload_from_a_pool(void) {
    EACH_ROUND {
        for (int i = 0; i < 16; i++)
            touch(pool + next_random(&seed) % 256 * PAGE);
        TIMED_BY(clock_now, touch(watched));
    }
}
