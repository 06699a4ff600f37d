// Runs CUDA kernels on the host: one block at a time, with a fiber for each thread.
//
// A thread runs until it meets a barrier, a ballot or a shuffle, so a missing barrier shows as a
// wrong result, and lanes that disagree about one abort. Memory ordering is not modelled.
#pragma once

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define SHARED_WORDS(name) unsigned* name = threads::shared

struct alignas(8) uint2 { unsigned x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };
static struct { unsigned x; } threadIdx, blockIdx, blockDim, gridDim;

// require ends the test program on what would be undefined on a card.
static void require(bool holds, const char* rule) {
    if (holds) return;
    fprintf(stderr, "CUDA stand-in: broken rule: %s\n", rule);
    abort();
}

namespace threads {

constexpr unsigned MAX_THREADS = 1024, LANES = 32, STACK_BYTES = 32 << 10;

enum Stop { AT_WARP_BARRIER = 1, AT_BLOCK_BARRIER, DONE };

struct Fiber {
    jmp_buf resume;
    Stop stop;
    unsigned exchanges;
    bool started;
    alignas(16) char stack[STACK_BYTES];
};

static Fiber fibers[MAX_THREADS];
static jmp_buf scheduler;
static std::function<void()> kernel;
static unsigned* shared;
static const char *fenceBegin, *fenceEnd; // addresses that the running kernel must not read

// Fibers switch by _longjmp, since swapcontext makes a system call.
static void yield(Stop why) {
    fibers[threadIdx.x].stop = why;
    if (!_setjmp(fibers[threadIdx.x].resume)) _longjmp(scheduler, 1);
}

static void runKernels() {
    for (;; yield(DONE)) kernel();
}

static void resume(unsigned thread) {
    threadIdx.x = thread;
    if (_setjmp(scheduler)) return;
    Fiber& fiber = fibers[threadIdx.x];
    if (fiber.started) _longjmp(fiber.resume, 1);
    fiber.started = true;
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack = {fiber.stack, 0, STACK_BYTES};
    makecontext(&start, runKernels, 0);
    setcontext(&start);
}

// runWarp runs a warp up to the block's next barrier, or to its end.
static Stop runWarp(unsigned first) {
    do {
        for (unsigned thread = first; thread < first + LANES; thread++) {
            resume(thread);
            require(fibers[thread].stop == fibers[first].stop, "all lanes reach the same barrier");
        }
    } while (fibers[first].stop == AT_WARP_BARRIER);
    return fibers[first].stop;
}

static void runBlock(unsigned sharedBytes) {
    constexpr unsigned JUNK = 0xa5a5a5a5, GUARD_WORDS = 1024;
    std::vector<unsigned> memory(sharedBytes / 4 + GUARD_WORDS, JUNK);
    shared = memory.data();
    for (Stop stop = AT_BLOCK_BARRIER; stop != DONE;) {
        stop = runWarp(0);
        for (unsigned first = LANES; first < blockDim.x; first += LANES) {
            require(runWarp(first) == stop, "all warps reach the same barrier");
        }
    }
    require(std::count(memory.end() - GUARD_WORDS, memory.end(), JUNK) == GUARD_WORDS, "writes stay within shared memory");
}

static void launch(unsigned blocks, unsigned threads, unsigned sharedBytes, std::function<void()> body) {
    kernel = body;
    gridDim.x = blocks;
    blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) runBlock(sharedBytes);
}

// exchange returns the values of all the warp's lanes. Two sets take turns, so that a lane which
// runs on to the next exchange does not overwrite what the others have yet to read.
static const unsigned* exchange(unsigned value) {
    static unsigned values[2][LANES];
    unsigned* set = values[fibers[threadIdx.x].exchanges++ % 2];
    set[threadIdx.x % LANES] = value;
    yield(AT_WARP_BARRIER);
    return set;
}

} // namespace threads

using std::max;
using std::min;

static void __syncthreads() { threads::yield(threads::AT_BLOCK_BARRIER); }
static void __syncwarp() { threads::yield(threads::AT_WARP_BARRIER); }
static unsigned __shfl_sync(unsigned, unsigned value, unsigned lane) { return threads::exchange(value)[lane % threads::LANES]; }

static unsigned __ballot_sync(unsigned, bool vote) {
    const unsigned* votes = threads::exchange(vote);
    unsigned mask = 0;
    for (unsigned lane = 0; lane < threads::LANES; lane++) mask |= votes[lane] << lane;
    return mask;
}

template <class T> T __ldg(const T* p) {
    require((uintptr_t)p % sizeof(T) == 0, "loads are aligned");
    require((const char*)p < threads::fenceBegin || (const char*)p >= threads::fenceEnd, "loads stay within the text");
    return *p;
}
#define __ldcs __ldg
#define __ldcg __ldg
#define __ldcv __ldg

template <class T> T atomicAdd(T* p, T value) {
    T old = *p;
    *p += value;
    return old;
}

template <class T> T atomicExch(T* p, T value) { return std::exchange(*p, value); }
static void __threadfence_system() {}

static unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) { return ((uint64_t)high << 32 | low) >> shift % 32; }
static unsigned __umulhi(unsigned a, unsigned b) { return (uint64_t)a * b >> 32; }
#define __popc __builtin_popcount
#define __ffsll __builtin_ffsll
