// Timed look-ups, queues, pools and allocators whose records are a page each, and benchmarks of latency.
#include "servers.h"

enum { RECORDS = 12 };

struct record {
    struct record *next;
    long key;
    char name[16];
    char payload[PAGE - 32];
};

static struct record *records, *head;
long answered;

static void set_up(void) {
    records = pages(RECORDS);
    head = NULL;
    for (int i = RECORDS - 1; i >= 0; i--) {
        records[i].key = 100 + i;
        snprintf(records[i].name, sizeof records[i].name, "tenant-%d", i);
        records[i].next = head;
        head = &records[i];
    }
}

NOINLINE static struct record *find(long key) {
    struct record *r = head;
    while (r && r->key != key)
        r = r->next;
    return r;
}

CASE look_up_in_a_list(void) {
    set_up();
    EACH_REQUEST PROFILED(clock_now, add_up, answered += find(111 - request % 2) != NULL);
}

CASE look_up_of_an_absent_key(void) {
    set_up();
    EACH_REQUEST PROFILED(ordered_cycles, keep_for_percentiles, answered += find(request + 1000) != NULL);
}

CASE look_up_after_a_warm_up(void) {
    set_up();
    EACH_REQUEST {
        answered += find(request + 1000) != NULL;
        PROFILED(now, keep_for_percentiles, answered += find(request + 2000) != NULL);
    }
}

NOINLINE static int index_of(const char *name) {
    for (int i = 0; i < RECORDS; i++)
        if (strncmp(records[i].name, name, sizeof records[i].name) == 0)
            return i;
    return -1;
}

CASE look_up_by_name(void) {
    set_up();
    EACH_REQUEST PROFILED(microseconds, add_up, answered += index_of(request % 2 ? "tenant-11" : "nobody"));
}

NOINLINE static long length(void) {
    long count = 0;
    for (struct record *r = head; r; r = r->next)
        count++;
    return count;
}

static struct record *take(void) {
    struct record *r = head;
    head = r->next;
    return r;
}

NOINLINE static void append(struct record *r) {
    struct record **link = &head;
    while (*link)
        link = &(*link)->next;
    r->next = NULL;
    *link = r;
}

CASE append_to_a_queue(void) {
    set_up();
    EACH_REQUEST {
        struct record *r = take();
        PROFILED(ordered_cycles, count_in_bucket, append(r));
    }
}

CASE depth_of_a_busy_queue(void) {
    set_up();
    EACH_REQUEST {
        append(take());
        PROFILED(ordered_cycles, keep_for_percentiles, answered += length());
    }
}

CASE free_pages_of_an_idle_pool(void) {
    set_up();
    EACH_REQUEST PROFILED(clock_now, add_up_with_worst, answered += length());
}

CASE free_pages_of_an_idle_pool_by_cycles(void) {
    set_up();
    EACH_REQUEST PROFILED(ordered_cycles, keep_for_percentiles, answered += length());
}

NOINLINE static struct record *first_fit(long size) {
    for (struct record *r = head; r; r = r->next)
        if (r->key >= size) {
            r->key -= size;
            return r;
        }
    return NULL;
}

CASE allocation_by_first_fit(void) {
    set_up();
    EACH_REQUEST {
        struct record *block;
        PROFILED(cycles, count_in_bucket, block = first_fit(111));
        block->key += 111;
    }
}

NOINLINE static int lease(void) {
    for (int i = 0; i < RECORDS; i++)
        if (__atomic_load_n(&records[i].key, __ATOMIC_ACQUIRE) == 0)
            return i;
    return -1;
}

CASE lease_from_a_full_pool(void) {
    set_up();
    EACH_REQUEST {
        records[request % RECORDS].key++;
        PROFILED(now, count_if_slow, answered += lease());
    }
}

CASE expiry_of_sessions(void) {
    set_up();
    EACH_REQUEST {
        uint64_t start = clock_now();
        for (struct record *r = head; r; r = r->next)
            answered += (uint64_t)r->key < start;
        smooth(clock_now() - start);
    }
}

CASE pages_kept_warm(void) {
    set_up();
    EACH_REQUEST PROFILED(clock_now, count_in_bucket, for (int i = 0; i < RECORDS; i++) touch(&records[i]));
}

CASE latency_of_conflict_misses(void) {
    void **node = link_ring(pages(16), 16, PAGE);
    EACH_REQUEST PROFILED(now, add_up, for (int hop = 0; hop < 16; hop++) node = *node);
    discarded = (uintptr_t)node;
}

CASE latency_of_memory(void) {
    long *line = pages(1);
    *line = 1;
    EACH_REQUEST {
        flush(line);
        PROFILED(now, add_up, touch(line));
    }
}

CASE latency_of_a_flush(void) {
    long *line = pages(1);
    *line = 1;
    EACH_REQUEST {
        touch(line);
        PROFILED(now, count_in_bucket, flush(line));
    }
}

CASE read_of_a_setting_after_a_sweep(void) {
    set_up();
    volatile long *setting = pages(1);
    *setting = 4;
    EACH_REQUEST {
        for (int i = 0; i < RECORDS; i++)
            records[i].key++;
        PROFILED(ordered_cycles, keep_for_percentiles, answered += *setting);
    }
}

CASE look_up_in_a_constant_table(void) {
    static const unsigned char classes[LINE] = {1, 2, 3, 5, 8, 13, 21, 34};
    EACH_REQUEST PROFILED(clock_now, keep_for_percentiles, answered += classes[request % 8]);
}

int main(int argc, char **argv) { SERVE(argc, argv); }
