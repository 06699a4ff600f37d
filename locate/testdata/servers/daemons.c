// The housekeeping of daemons, each timed in its own way: schedulers, pools, caches and self-tests.
#include <stdatomic.h>

#include "servers.h"

enum { SLOTS = 16, THREADS = 8 };

struct slot {
    struct slot *next, *previous;
    volatile long value;
    long deadline;
    pthread_mutex_t lock;
    const char *owner;
} PAGE_ALIGNED;

static struct slot slots[SLOTS];
static struct slot *newest;
volatile long result;

static void set_up(void) {
    for (int i = 0; i < SLOTS; i++) {
        slots[i].next = &slots[(i + 1) % SLOTS];
        slots[i].previous = &slots[(i + SLOTS - 1) % SLOTS];
        slots[i].value = i * i + 1;
        slots[i].deadline = 5000 - i * 7;
        slots[i].owner = i % 2 ? "reader" : "writer";
    }
    newest = slots;
}

static double seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

NOINLINE static long sum_of_values(void) {
    long sum = 0;
    for (int i = 0; i < SLOTS; i++)
        sum += slots[i].value;
    return sum;
}

CASE scrape_of_metrics_in_seconds(void) {
    set_up();
    double spent = 0;
    EACH_REQUEST {
        slots[request % SLOTS].value += 2;
        double start = seconds();
        result = sum_of_values();
        spent += seconds() - start;
    }
    result = spent > 0;
}

CASE sum_under_locks(void) {
    set_up();
    EACH_REQUEST {
        uint64_t start = ordered_cycles();
        long sum = 0;
        for (int i = 0; i < SLOTS; i++) {
            pthread_mutex_lock(&slots[i].lock);
            sum += slots[i].value;
            pthread_mutex_unlock(&slots[i].lock);
        }
        result = sum;
        keep_for_percentiles(ordered_cycles() - start);
    }
}

CASE sum_read_twice_for_consistency(void) {
    set_up();
    EACH_REQUEST {
        long before = sum_of_values(), after;
        PROFILED(now, keep_for_percentiles, after = sum_of_values());
        result += before == after ? after : 0;
    }
}

CASE sum_with_a_rare_update(void) {
    set_up();
    EACH_REQUEST {
        if (request % 400 == 399)
            slots[3].value++;
        PROFILED(now, count_if_slow, result = sum_of_values());
    }
}

CASE each_shard_timed_by_itself(void) {
    static uint64_t latency[SLOTS];
    set_up();
    EACH_REQUEST {
        long sum = 0;
        for (int i = 0; i < SLOTS; i++) {
            uint64_t start = ordered_cycles();
            sum += slots[i].value;
            latency[i] += ordered_cycles() - start;
        }
        result = sum + (latency[0] == 0);
    }
}

CASE next_timer_to_fire(void) {
    set_up();
    EACH_REQUEST {
        uint64_t start = now();
        long soonest = LONG_MAX;
        struct slot *s = newest;
        do {
            soonest = s->deadline < soonest ? s->deadline : soonest;
            s = s->next;
        } while (s != newest);
        result = soonest;
        keep_for_percentiles(now() - start);
    }
}

NOINLINE static struct slot *nth(int n) {
    struct slot *s = newest;
    while (n--)
        s = s->next;
    return s;
}

CASE nth_element_of_a_list(void) {
    set_up();
    EACH_REQUEST PROFILED(ordered_cycles, keep_for_percentiles, result += nth(10 + request % 3)->value);
}

CASE round_robin_by_handle(void) {
    static struct slot *volatile chosen;
    set_up();
    EACH_REQUEST {
        PROFILED(clock_now, keep_for_percentiles, chosen = nth(11));
        result += strlen(chosen->owner);
    }
}

CASE cache_that_moves_to_the_front(void) {
    set_up();
    EACH_REQUEST {
        uint64_t start = now();
        long wanted = newest->previous->value;
        struct slot *s = newest;
        while (s->value != wanted)
            s = s->next;
        newest = s;
        add_up_with_worst(now() - start);
    }
}

CASE check_of_a_ring(void) {
    set_up();
    EACH_REQUEST {
        uint64_t start = ordered_cycles();
        struct slot *s = newest;
        do {
            if (s->next->previous != s)
                abort();
            s = s->next;
        } while (s != newest);
        keep_for_percentiles(ordered_cycles() - start);
    }
}

CASE checksum_of_page_headers(void) {
    set_up();
    EACH_REQUEST {
        uint64_t hash = 14695981039346656037u;
        PROFILED(ordered_cycles, keep_for_percentiles, for (int i = 0; i < SLOTS; i++) hash = (hash ^ slots[i].value) * 1099511628211u);
        result = (long)hash;
    }
}

CASE mask_of_busy_slots(void) {
    set_up();
    EACH_REQUEST {
        long mask = 0;
        PROFILED(cycles, keep_for_percentiles, for (int i = 0; i < SLOTS; i++) mask |= (long)(slots[i].value > 50) << i);
        result = mask;
    }
}

CASE prefetch_of_a_batch(void) {
    set_up();
    EACH_REQUEST {
        PROFILED(ordered_cycles, keep_for_percentiles, for (int i = 0; i < SLOTS; i++) __builtin_prefetch(&slots[i]));
        result += sum_of_values();
    }
}

CASE batch_from_a_free_list(void) {
    set_up();
    EACH_REQUEST {
        struct slot *taken[8];
        uint64_t start = now();
        for (int i = 0; i < 8; i++) {
            taken[i] = newest;
            newest = newest->next;
        }
        keep_for_percentiles(now() - start);
        for (int i = 0; i < 8; i++) {
            taken[i]->value = request;
            taken[i]->next = newest;
            newest = taken[i];
        }
    }
}

CASE reset_of_shards(void) {
    EACH_REQUEST PROFILED(clock_now, add_up, for (int i = 0; i < SLOTS; i++) slots[i].value = 0);
}

CASE best_latency_of_a_chase(void) {
    void **node = link_ring(pages(12), 12, PAGE);
    uint64_t best = UINT64_MAX;
    EACH_REQUEST {
        uint64_t start = now();
        for (int hop = 0; hop < 24; hop++)
            node = *node;
        uint64_t time = now() - start;
        best = time < best ? time : best;
    }
    result = (long)best + (node == NULL);
}

CASE mean_and_worst_latency_of_memory(void) {
    char *buffer = pages(1);
    memset(buffer, 1, PAGE);
    EACH_REQUEST {
        char *line = buffer + request % 16 * LINE;
        flush(line);
        PROFILED(now, add_up_with_worst, result += *(volatile char *)line);
    }
}

CASE mailboxes_of_a_device(void) {
    volatile int *mailboxes = pages(1);
    EACH_REQUEST for (int i = 0; i < 4; i++) {
        flush(&mailboxes[i * 16]);
        if (mailboxes[i * 16] != 0)
            result++;
    }
}

static atomic_long *_Atomic on_stacks[THREADS];
static atomic_int is_done;

static void *beat(void *slot) {
    atomic_long beats = 0;
    *(atomic_long *_Atomic *)slot = &beats;
    while (!is_done) {
        beats++;
        usleep(2000);
    }
    return NULL;
}

NOINLINE static long all_beats(void) {
    long sum = 0;
    for (int i = 0; i < THREADS; i++)
        sum += *on_stacks[i];
    return sum;
}

CASE watchdog_over_thread_stacks(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, beat, &on_stacks[i]);
    for (int i = 0; i < THREADS; i++)
        while (!on_stacks[i])
            sched_yield();
    EACH_REQUEST {
        long before = all_beats();
        PROFILED(now, keep_for_percentiles, result = all_beats() - before);
    }
    is_done = 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv) { SERVE(argc, argv); }
