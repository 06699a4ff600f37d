// The screen kernel says which literals each of many small buffers holds, where every buffer has a
// set of literals of its own and every literal a window.
//
// One launch is the whole exchange: the kernel reads the batch from the host's memory, and writes the
// hits and then their number there. A warp stages one piece of a buffer in shared memory. Its lanes
// look up the grams of 1, 2, 4 and 8 bytes at each offset, under one of which every literal is entered.
//
// Input can make every offset a candidate, so each lane has a budget. Once one is spent the batch
// counts as overflowed, and the host takes it back.
#include "common.cuh"

constexpr u32 SCREEN_WARPS = 8;
constexpr u32 PIECE_LENGTH = 1024;
constexpr u32 STAGED_WORDS = (16 + KEY_LENGTH + PIECE_LENGTH + KEY_LENGTH + 16) / 4; // with room to align, and to overread
constexpr u32 RECENT_HITS = 128;
constexpr u32 LANE_BUDGET = 64 * PIECE_LENGTH / WARP; // literals to look at
constexpr u32 LONGEST_GRAM = 8;
constexpr u32 SHORTENED = 1u << 31;
constexpr u32 GRAM_LOW = 0x9e3779b1u, GRAM_HIGH = 0x85ebca77u, GRAM_MIXER = 0x2c1b3c6du;
constexpr u64 CASE_BITS = 0x2020202020202020ull;

// A Set is its part of the cells. Each cell is a word of a Bloom filter, and where its literals begin.
struct Set {
    u32 firstCell;
    u32 shift;       // from a hash to its cell
    u32 gramLengths; // those in use, ORed together
};

struct Literal {
    u32 hash, gramOffset;
    u32 start, end; // of its window
    u32 length, ignoreCase;
    u32 id, padding;
    u64 words[KEY_LENGTH / 8]; // in lower case if it ignores case
};

struct Screen {
    const Set* sets;
    const uint2* cells;
    const Literal* literals;
};

// A Piece is up to PIECE_LENGTH offsets of a buffer.
struct Piece {
    u32 buffer; // where it begins in the text
    u32 size;   // of the buffer
    u32 from;
    u32 set; // and the flag SHORTENED, with which a literal may lie before its window
};

// A Tally is on the card, and is zero between launches.
struct Tally {
    u64 hits, finishedBlocks;
};

// All of a Batch but its tally is in mapped host memory.
struct Batch {
    const u8* text; // aligned to 16 bytes, and readable up to a multiple of 16
    const uint4* pieces;
    uint2* hits;  // a literal's id, and a piece
    u32* outcome; // the number of hits, or more than the capacity
    Tally* tally;
    u32 pieceCount, capacity;
};

DEVICE u32 hashOfGram(u64 bytes, u32 length) {
    u64 gram = (bytes | CASE_BITS) << 8 * (LONGEST_GRAM - length);
    u32 sum = (u32)gram * GRAM_LOW + (u32)(gram >> 32) * GRAM_HIGH;
    return (sum ^ sum >> 15) * GRAM_MIXER;
}

// A Screener is one lane's work on its warp's piece.
struct Screener {
    const Screen& screen;
    const Batch& batch;
    u32 index;
    Piece piece;
    u32* staged;
    u32* recent;     // literals that have hit, plus one; most repeats are dropped by it
    u32 origin = 0;  // the offset in the text of the first byte that is staged
    u32 looks = 0;

    __device__ __forceinline__ void stage() {
        u32 lane = threadIdx.x % WARP;
        u32 stop = piece.buffer + min(piece.size, piece.from + PIECE_LENGTH + KEY_LENGTH);
        origin = (piece.buffer + piece.from - min(piece.from, KEY_LENGTH)) / 16 * 16;
#pragma unroll
        for (u32 first = 0; first < STAGED_WORDS / 4; first += WARP) {
            u32 at = origin + 16 * (first + lane);
            if (at < stop) ((uint4*)staged)[first + lane] = __ldcv((const uint4*)(batch.text + at));
        }
        for (u32 i = lane; i < RECENT_HITS; i += WARP) recent[i] = 0;
        __syncwarp();
    }

    // read returns the eight bytes at an offset in the buffer. Those past its end are arbitrary.
    __device__ __forceinline__ u64 read(u32 offset) const {
        u32 at = piece.buffer + offset - origin;
        const u32* w = staged + at / 4;
        return (u64)__funnelshift_r(w[1], w[2], 8 * at) << 32 | __funnelshift_r(w[0], w[1], 8 * at);
    }

    __device__ __forceinline__ bool holds(const Literal& literal, u32 start) const {
        u32 end = start + literal.length;
        bool isEarly = start < literal.start && !(piece.set & SHORTENED);
        if (isEarly || end > min(literal.end, piece.size)) return false;
        for (u32 done = 0; done < literal.length; done += 8) {
            u64 bytes = read(start + done);
            u64 difference = (literal.ignoreCase ? toLower(bytes) : bytes) ^ literal.words[done / 8];
            if (difference << 8 * (8 - min(literal.length - done, 8u))) return false;
        }
        return true;
    }

    __device__ __forceinline__ void tryLiteral(u32 number, u32 hash, u32 offset) {
        const Literal& literal = screen.literals[number];
        if (literal.hash != hash || literal.gramOffset > offset || !holds(literal, offset - literal.gramOffset)) return;
        if (atomicExch(recent + number % RECENT_HITS, number + 1) == number + 1) return;
        u64 slot = atomicAdd(&batch.tally->hits, 1ull);
        if (slot < batch.capacity) batch.hits[slot] = {literal.id, index};
    }

    __device__ __forceinline__ void lookUp(const Set& set, u32 hash, u32 offset) {
        const uint2* place = screen.cells + set.firstCell + (hash >> set.shift);
        uint2 cell = __ldg(place);
        if (!(cell.x >> hash % 32 & cell.x >> hash / 32 % 32 & 1)) return;
        u32 last = __ldg(place + 1).y;
        looks += last - cell.y;
        for (u32 number = cell.y; number < last && looks <= LANE_BUDGET; number++) tryLiteral(number, hash, offset);
    }

    __device__ __forceinline__ void run() {
        Set set = screen.sets[piece.set & ~SHORTENED];
        stage();
        u32 stop = min(piece.size, piece.from + PIECE_LENGTH);
        for (u32 offset = piece.from + threadIdx.x % WARP; offset < stop; offset += WARP) {
            u64 bytes = read(offset);
#pragma unroll
            for (u32 length = 1; length <= LONGEST_GRAM; length *= 2) {
                if (set.gramLengths & length) lookUp(set, hashOfGram(bytes, length), offset);
            }
        }
        if (looks > LANE_BUDGET) atomicAdd(&batch.tally->hits, batch.capacity + 1ull);
    }
};

// finishBlock has the last block publish the outcome, once the host can see every hit.
DEVICE void finishBlock(const Batch& batch) {
    __threadfence_system();
    __syncthreads();
    if (threadIdx.x > 0 || atomicAdd(&batch.tally->finishedBlocks, 1ull) < gridDim.x - 1) return;
    __threadfence_system();
    u64 hits = atomicExch(&batch.tally->hits, 0ull);
    batch.tally->finishedBlocks = 0;
    *batch.outcome = min(hits, batch.capacity + 1ull);
}

extern "C" __global__ void __launch_bounds__(SCREEN_WARPS * WARP) screen(Batch batch, Screen tables) {
    SHARED_WORDS(shared);
    u32 warp = threadIdx.x / WARP, index = blockIdx.x * SCREEN_WARPS + warp;
    if (index < batch.pieceCount) {
        uint4 piece = __ldcv(batch.pieces + index);
        u32* staged = shared + warp * (STAGED_WORDS + RECENT_HITS);
        Screener{tables, batch, index, {piece.x, piece.y, piece.z, piece.w}, staged, staged + STAGED_WORDS}.run();
    }
    finishBlock(batch);
}
