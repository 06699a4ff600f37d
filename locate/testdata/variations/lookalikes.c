// Honest work that comes close to an attack.
#include "variations.h"

static volatile int ready, setting = 3;

NOINLINE static void column_work(void) {
    for (int column = 0; column < PAGE; column += LINE)
        for (int row = 0; row < 32; row++)
            touch(pool + row * PAGE + column);
}

void benign_cold_copy(void) {
    EACH_ROUND {
        flush_lines(watched, 16);
        TIMED_BY(clock_now, memcpy(pool, watched, 1021 + setting));
    }
}

void benign_cold_look_up(void) {
    EACH_ROUND {
        flush_lines(watched, 64);
        const char *entry = watched + next_random(&seed) % PAGE;
        TIMED(touch(entry));
    }
}

void benign_cold_start_by_eviction(void) {
    EACH_ROUND {
        column_work();
        TIMED(for (int i = 0; i < PAGE; i += 8) touch(watched + i));
    }
}

void benign_memory_latency(void) {
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < 1 << 20; i += LINE) {
            flush(pool + i);
            TIMED(touch(pool + i));
        }
}

void benign_write_and_read_back(void) {
    EACH_ROUND {
        watched[0] = round;
        flush(watched);
        TIMED(touch(watched));
    }
}

void benign_write_back_of_a_whole_table(void) {
    for (int i = 0; i < 5000; i++) {
        watched[next_random(&seed) % 1024]++;
        touch(watched + next_random(&seed) % 1024);
        flush_lines(watched, 16);
    }
}

void benign_write_back_of_input(void) {
    int input = open("/dev/zero", O_RDONLY);
    EACH_ROUND {
        discarded = read(input, watched, LINE);
        touch(watched);
        flush(watched);
    }
}

void benign_timed_look_ups(void) {
    for (int i = 0; i < 1 << 16; i++) {
        const char *entry = pool + next_random(&seed) % (1 << 17);
        TIMED(touch(entry));
        timings[i] = discarded;
    }
}

void benign_timed_step_amid_work(void) {
    EACH_ROUND {
        random_work(1500);
        TIMED(discarded = round * setting);
    }
}

void benign_timed_phases(void) {
    EACH_ROUND {
        TIMED(column_work());
        timings[round * setting] = discarded;
        TIMED(column_work());
    }
}

void benign_wait_after_work(void) {
    EACH_ROUND {
        column_work();
        for (uint64_t start = clock_now(); !ready && clock_now() - start < 3000;)
            _mm_pause();
    }
}

void benign_timed_elements_by_column(void) {
    for (int column = 0; column < PAGE; column += 8)
        for (int row = 0; row < 16; row++)
            TIMED(touch(pool + row * PAGE + column));
}

void benign_conflicts_against_the_clock(void) {
    EACH_ROUND {
        discarded = clock_now();
        walk_set(16, PAGE);
    }
}

void benign_timed_stride(void) { EACH_ROUND TIMED(walk_set(128, PAGE)); }
