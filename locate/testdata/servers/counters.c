// Timed sums and sweeps of statistics that are kept for each thread or shard.
#include <stdatomic.h>

#include "servers.h"

enum { SHARDS = 16, WORKERS = 8 };

struct shard {
    atomic_long hits;
    long misses;
    double load;
    int healthy;
} PAGE_ALIGNED;

static struct shard shards[SHARDS];
long reported;

static void set_up(void) {
    for (int i = 0; i < SHARDS; i++) {
        shards[i].hits = 3 * i + 1;
        shards[i].misses = i;
        shards[i].load = i / 16.0;
        shards[i].healthy = 1;
    }
}

NOINLINE static long total_hits(void) {
    long total = 0;
    for (int i = 0; i < SHARDS; i++)
        total += atomic_load_explicit(&shards[i].hits, memory_order_relaxed);
    return total;
}

CASE sum_of_shards_that_it_updates(void) {
    EACH_REQUEST {
        shards[any_below(SHARDS)].hits++;
        PROFILED(ordered_cycles, keep_for_percentiles, reported = total_hits());
    }
}

CASE sum_of_constant_weights(void) {
    set_up();
    EACH_REQUEST PROFILED(clock_now, add_up, reported += total_hits());
}

CASE sum_of_constant_weights_by_cycles(void) {
    set_up();
    EACH_REQUEST PROFILED(now, keep_for_percentiles, reported += total_hits());
}

CASE sum_timed_once_in_a_while(void) {
    set_up();
    EACH_REQUEST {
        reported += total_hits();
        PROFILED(clock_now, count_in_bucket, reported += total_hits());
    }
}

CASE mean_load_of_shards(void) {
    set_up();
    EACH_REQUEST {
        shards[request % SHARDS].load += 0.5;
        uint64_t start = cycles();
        double sum = 0;
        for (int i = 0; i < SHARDS; i++)
            sum += shards[i].load;
        reported = (long)(sum / SHARDS);
        smooth(cycles() - start);
    }
}

NOINLINE static int least_loaded(void) {
    int best = 0;
    for (int i = 1; i < SHARDS; i++)
        if (shards[i].misses < shards[best].misses)
            best = i;
    return best;
}

CASE choice_of_the_least_loaded(void) {
    EACH_REQUEST {
        int chosen;
        PROFILED(ordered_cycles, add_up_with_worst, chosen = least_loaded());
        shards[chosen].misses++;
    }
}

NOINLINE static int all_are_healthy(void) {
    for (int i = 0; i < SHARDS; i++)
        if (!shards[i].healthy)
            return 0;
    return 1;
}

CASE check_of_health(void) {
    set_up();
    EACH_REQUEST PROFILED(clock_now, count_if_slow, reported += all_are_healthy());
}

long snapshot[SHARDS];

CASE snapshot_of_shards(void) {
    set_up();
    EACH_REQUEST PROFILED(now, count_in_bucket, for (int i = 0; i < SHARDS; i++) snapshot[i] = shards[i].hits);
}

CASE drain_of_shards(void) {
    EACH_REQUEST {
        shards[any_below(SHARDS)].hits++;
        PROFILED(clock_now, keep_for_percentiles, for (int i = 0; i < SHARDS; i++) reported += atomic_exchange(&shards[i].hits, 0));
    }
}

static __thread atomic_long served;
static atomic_long *_Atomic registry[WORKERS];
static atomic_int is_done;

static void *work(void *slot) {
    *(atomic_long *_Atomic *)slot = &served;
    while (!is_done) {
        served++;
        usleep(3000);
    }
    return NULL;
}

CASE sum_of_thread_locals(void) {
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, &registry[i]);
    for (int i = 0; i < WORKERS; i++)
        while (!registry[i])
            sched_yield();
    EACH_REQUEST PROFILED(ordered_cycles, add_up, for (int i = 0; i < WORKERS; i++) reported += *registry[i]);
    is_done = 1;
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
}

int main(int argc, char **argv) { SERVE(argc, argv); }
