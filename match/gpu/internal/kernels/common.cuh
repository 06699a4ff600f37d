// What the kernels share: the job, the keys, and the way that a match is reported.
// kernels.go mirrors the structs and constants. No system header is included, so that both NVRTC
// and the tests' stand-in for a card can compile this.
#pragma once

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

#define DEVICE static __device__ __forceinline__
#ifndef SHARED_WORDS
#define SHARED_WORDS(name) extern __shared__ __align__(16) u32 name[]
#endif

constexpr u32 WARP = 32;
constexpr u32 ALL_LANES = 0xffffffffu;

// The card knows a pattern by its key: KEY_LENGTH of its bytes at most. The host checks the rest.
constexpr u32 KEY_LENGTH = 64;

// A key is a header word (the pattern's id, then its whole length and this flag) and then its
// bytes, in lower case if the flag is set, padded with zeros to whole words.
constexpr u32 IGNORE_CASE = 1u << 31;

// Counting goes on past a full result buffer, so that the host can tell how to divide the job,
// until this many buffers would be full.
constexpr u32 COUNTED_BUFFERS = 16;

struct alignas(8) Record {
    u32 end, pattern;
};

struct Status {
    u64 records;    // found, which may be more than were stored
    u64 rounds;     // of verification by the filter
    u64 unverified; // bytes of long patterns that the records leave to the host
};

struct Job {
    const u8* text; // aligned to 16 bytes, and readable up to a multiple of 16
    const u64* keys;
    Status* status;
    Record* records;
    u32 capacity; // of records
    u32 after;    // only matches that end beyond this offset belong to the job
    u32 size;
};

struct Key {
    const u64* words;
    u32 pattern, patternLength, length;
    bool ignoreCase;
};

// toLower folds the ASCII capitals among eight bytes.
DEVICE u64 toLower(u64 bytes) {
    constexpr u64 EACH = 0x0101010101010101ull;
    u64 seven = bytes & 0x7f * EACH;
    u64 fromA = seven + (0x80 - 'A') * EACH, beyondZ = seven + (0x7f - 'Z') * EACH;
    return bytes | (fromA & ~beyondZ & ~bytes & 0x80 * EACH) >> 2;
}

DEVICE Key loadKey(const Job& job, u32 index) {
    u64 header = __ldg(job.keys + index);
    u32 flagged = header >> 32, length = flagged & ~IGNORE_CASE;
    return {job.keys + index + 1, (u32)header, length, min(length, KEY_LENGTH), (flagged & IGNORE_CASE) != 0};
}

// report records a match, and returns whether it is worth reporting more.
DEVICE bool report(const Job& job, const Key& key, u32 end) {
    u64 slot = atomicAdd(&job.status->records, 1ull);
    if (slot < job.capacity) job.records[slot] = {end, key.pattern};
    if (key.patternLength > KEY_LENGTH) atomicAdd(&job.status->unverified, (u64)(key.patternLength - KEY_LENGTH));
    return slot / COUNTED_BUFFERS < job.capacity;
}
