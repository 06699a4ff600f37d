// The automaton kernel runs the Aho-Corasick automaton, so its time is linear on any input.
//
// A block stages a tile of the text in shared memory with coalesced loads. Each thread then walks
// one chunk of it, starting early by the longest key so that it is in the right state when its own
// bytes begin, and reports only the matches that end in those. The table is read through the
// read-only (texture) cache.
#include "common.cuh"

constexpr u32 CLASS_WORDS = 256 / 4;
constexpr u32 NO_PATTERN = 0xffffffffu;

struct Automaton {
    // A state is the offset of its row, and is odd if keys end there. A row holds the next state for
    // each class of bytes, and then the first pattern whose key ends there.
    const u32* rows;
    const uint2* outputs; // for each pattern, its key and the next pattern that ends with it
    const u32* classOf;   // 256 bytes
    u32 classes;
    u32 overlap; // at least the longest key less one, and a multiple of 4
    u32 chunk;   // bytes a thread: an odd number of words, so that no two lanes share a bank
};

DEVICE void reportOutputs(const Job& job, const Automaton& automaton, u32 state, u32 end) {
    for (u32 pattern = __ldg(automaton.rows + state + automaton.classes); pattern != NO_PATTERN;) {
        uint2 output = __ldg(automaton.outputs + pattern);
        if (!report(job, loadKey(job, output.x), end)) return;
        pattern = output.y;
    }
}

// walk scans the chunk that begins at first. The text from offset origin on is staged in tile.
DEVICE void walk(const Job& job, const Automaton& automaton, const u8* classOf, const u32* tile, u32 origin, u32 first) {
    u32 after = max(first, job.after), stop = min(first + automaton.chunk, job.size);
    u32 state = 0;
    for (u32 at = first - min(first, automaton.overlap); at < stop; at += 4) {
        u32 word = tile[(at - origin) / 4];
#pragma unroll
        for (u32 i = 0; i < 4; i++) {
            state = __ldg(automaton.rows + (state + classOf[word >> 8 * i & 0xff]));
            u32 end = at + i + 1;
            if (state % 2 && after < end && end <= stop) reportOutputs(job, automaton, state, end);
        }
    }
}

extern "C" __global__ void __launch_bounds__(256) automaton(Job job, Automaton automaton) {
    SHARED_WORDS(shared);
    u32* tile = shared + CLASS_WORDS;
    if (threadIdx.x < CLASS_WORDS) shared[threadIdx.x] = __ldg(automaton.classOf + threadIdx.x);

    u32 tileSize = blockDim.x * automaton.chunk, base = blockIdx.x * tileSize;
    u32 origin = base - min(base, KEY_LENGTH), stop = min(base + tileSize, job.size);
#pragma unroll 4
    for (u32 at = origin + 16 * threadIdx.x; at < stop; at += 16 * blockDim.x) {
        ((uint4*)tile)[(at - origin) / 16] = __ldcs((const uint4*)(job.text + at));
    }
    __syncthreads();

    u32 first = base + threadIdx.x * automaton.chunk;
    if (first < job.size) walk(job, automaton, (const u8*)shared, tile, origin, first);
}
