// A plugin for qemu-user that prints how many instructions the guest executed.

#include <inttypes.h>
#include <stdio.h>

// Version 1 of QEMU's interface for plugins. Debian ships no header for it.
int qemu_plugin_version = 1;
struct block;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const struct block *);

// Each thread has a count of its own, so that none needs a lock.
enum { max_threads = 1024 };
static uint64_t counts[max_threads];

static void on_execute(unsigned thread, void *size) { counts[thread % max_threads] += (uintptr_t)size; }

static void on_translate(uint64_t id, struct block *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_execute, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t id, void *unused) {
    uint64_t total = 0;
    for (int thread = 0; thread < max_threads; thread++)
        total += counts[thread];
    printf("instructions=%" PRIu64 "\n", total);
    fflush(stdout);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
    qemu_plugin_register_atexit_cb(id, report, NULL);
    return 0;
}
