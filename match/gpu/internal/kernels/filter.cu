// The filter kernel looks at most bytes only briefly, and its tables stay small for millions of keys.
//
// Keys are sorted by length into tiers. A tier with stride S probes a Bloom filter with the gram (1
// to 8 bytes) at every S-th offset of the text; each of its keys has put in S grams, one for each
// way that it can lie against those offsets. Offsets that pass wait in a queue until the warp has
// one for each lane. Their buckets in a hash table then name the keys to compare.
//
// Input can make every offset a candidate, so verification has a budget. Once that is spent the
// kernel gives up, and the host runs the automaton.
#include "common.cuh"

constexpr u32 MAX_TIERS = 4;
constexpr u32 VECTORS = 4;                      // of 16 bytes, that a lane holds at once
constexpr u32 ROW = 16 * WARP;                  // bytes that a warp loads at once
constexpr u32 TILE = VECTORS * ROW;             // bytes that a warp holds at once
constexpr u32 QUEUE = 2 * WARP;                 // candidates
constexpr u32 ROUNDS_PER_CHARGE = 16;           // so that the budget's counter is seldom touched
constexpr u32 OFFSET_BITS = 6, TIER_BITS = 2;   // the low bits of an entry's tag
constexpr u32 BIT_MIXER = 0x2c1b3c6du, BUCKET_MIXER = 0x297a2d39u;

struct Tier {
    const u32* bloom; // null if the tier uses the one in shared memory
    u32 shift;        // from a hash to its word of the Bloom filter
    u32 stride;       // 1, 2 or 4
    u32 low, high;    // multiply the gram's two words; their trailing zeros cut it to its length
};

struct Filter {
    Tier tiers[MAX_TIERS];
    const uint4* sharedBloom;
    const u32* buckets;   // where each begins in entries
    const uint2* entries; // a key; and a tag of hash, tier and the gram's offset in the key
    u32 tierCount;
    u32 sharedWords;
    u32 bucketShift;
    u32 fold;   // 0x20 in each byte if any key ignores case
    u32 budget; // in rounds, each of which tries one entry a lane
};

// Window is a lane's 16 bytes of text and the 8 that follow them.
struct Window {
    u32 words[6];
};

DEVICE u32 laneIndex() { return threadIdx.x % WARP; }

// foldCase is cheaper than true folding. It merges more bytes, which is harmless so long as zeros
// and small numbers stay apart from spaces and digits.
DEVICE u32 foldCase(u32 bytes, u32 fold) { return bytes | (bytes >> 1 & fold); }

// The last term of hashGram keeps a gram that ends in zeros apart from the shorter gram of another tier.
DEVICE u32 hashGram(const Tier& tier, u32 low, u32 high) {
    return low * tier.low + high * tier.high + (tier.low + tier.high);
}

DEVICE void loadTile(const Job& job, u32 fold, u32 base, Window (&windows)[VECTORS]) {
    u32 lane = laneIndex();
    uint4 vectors[VECTORS + 1] = {};
#pragma unroll
    for (u32 v = 0; v <= VECTORS; v++) {
        u32 at = base + v * ROW + 16 * lane;
        if (at < job.size && (v < VECTORS || lane == 0)) vectors[v] = __ldg((const uint4*)(job.text + at));
    }
#pragma unroll
    for (u32 v = 0; v < VECTORS; v++) {
        uint4 own = vectors[v], lent = lane ? own : vectors[v + 1]; // the last lane's neighbour is a row on
        u32 x = __shfl_sync(ALL_LANES, lent.x, (lane + 1) % WARP), y = __shfl_sync(ALL_LANES, lent.y, (lane + 1) % WARP);
        windows[v] = {{own.x, own.y, own.z, own.w, x, y}};
    }
    if (!fold) return;
#pragma unroll
    for (Window& window : windows) {
#pragma unroll
        for (u32& word : window.words) word = foldCase(word, fold);
    }
}

// probe returns a bit for each of the lane's bytes, set where a gram that starts there passes.
template <u32 STRIDE, bool SHARED>
DEVICE u64 probe(const Tier& tier, const u32* sharedBloom, const Window (&windows)[VECTORS]) {
    u64 passed = 0;
#pragma unroll
    for (u32 v = 0; v < VECTORS; v++) {
#pragma unroll
        for (u32 i = 0; i < 16; i += STRIDE) {
            const u32* w = windows[v].words + i / 4;
            u32 hash = hashGram(tier, __funnelshift_r(w[0], w[1], 8 * i), __funnelshift_r(w[1], w[2], 8 * i));
            u32 word = SHARED ? sharedBloom[hash >> tier.shift] : __ldg(tier.bloom + (hash >> tier.shift));
            u32 bits = __umulhi(hash, BIT_MIXER);
            u32 both = __funnelshift_r(word, word, bits) & __funnelshift_r(word, word, bits >> 5) & 1;
            passed |= (u64)both << (16 * v + i);
        }
    }
    return passed;
}

template <bool SHARED>
DEVICE u64 probeAtStride(const Tier& tier, const u32* sharedBloom, const Window (&windows)[VECTORS]) {
    if (tier.stride == 4) return probe<4, SHARED>(tier, sharedBloom, windows);
    if (tier.stride == 2) return probe<2, SHARED>(tier, sharedBloom, windows);
    return probe<1, SHARED>(tier, sharedBloom, windows);
}

// TextReader reads eight bytes at a time from any offset within the text, with aligned loads only.
// What it returns for bytes past the end is arbitrary.
struct TextReader {
    const u64* words;
    u32 next, last, shift;
    u64 low;

    __device__ __forceinline__ TextReader(const Job& job, u32 offset)
        : words((const u64*)job.text), next(offset / 8 + 1), last((job.size - 1) / 8),
          shift(offset % 8 * 8), low(__ldg(words + offset / 8)) {}

    __device__ __forceinline__ u64 read() {
        u64 high = __ldg(words + min(next++, last));
        u64 bytes = low >> shift | high << 1 << (63 - shift);
        low = high;
        return bytes;
    }
};

// occursAt compares a key with the text at start, where it must fit.
DEVICE bool occursAt(const Job& job, const Key& key, u32 start) {
    TextReader text(job, start);
    const u64* word = key.words;
    for (int left = key.length; left > 0; left -= 8) {
        u64 bytes = text.read();
        u64 difference = (key.ignoreCase ? toLower(bytes) : bytes) ^ __ldg(word++);
        if (left < 8) difference <<= 8 * (8 - left);
        if (difference) return false;
    }
    return true;
}

// Bucket is the entries that a candidate has to be tried against.
struct Bucket {
    u32 first, size, tag;
};

DEVICE Bucket findBucket(const Job& job, const Filter& filter, const Tier* tiers, u32 at, u32 tier) {
    u64 gram = TextReader(job, at).read();
    u32 hash = hashGram(tiers[tier], foldCase(gram, filter.fold), foldCase(gram >> 32, filter.fold));
    hash = (hash ^ hash >> 15) * BUCKET_MIXER;
    const u32* bounds = filter.buckets + (hash >> filter.bucketShift);
    u32 first = __ldg(bounds);
    return {first, __ldg(bounds + 1) - first, (hash << TIER_BITS | tier) << OFFSET_BITS};
}

DEVICE void tryEntry(const Job& job, uint2 entry, u32 tag, u32 at) {
    u32 offset = entry.y ^ tag;
    if (offset >> OFFSET_BITS || offset > at) return;
    Key key = loadKey(job, entry.x);
    u32 start = at - offset, end = start + key.length;
    if (job.after < end && end <= job.size && occursAt(job, key, start)) report(job, key, end);
}

// runningSum returns the sum of value over this lane and those below it.
DEVICE u32 runningSum(u32 value) {
#pragma unroll
    for (u32 distance = 1; distance < WARP; distance *= 2) {
        u32 below = __shfl_sync(ALL_LANES, value, (laneIndex() - distance) % WARP);
        if (laneIndex() >= distance) value += below;
    }
    return value;
}

// firstLaneAbove searches the lanes' running sums. It returns the last lane if none is above.
DEVICE u32 firstLaneAbove(u32 sum, u32 item) {
    u32 lane = 0;
#pragma unroll
    for (u32 step = WARP / 2; step; step /= 2) {
        if (__shfl_sync(ALL_LANES, sum, lane + step - 1) <= item) lane += step;
    }
    return lane;
}

// Verifier is a warp's queue of candidates. All lanes call its methods together.
struct Verifier {
    const Job& job;
    const Filter& filter;
    const Tier* tiers; // in shared memory, since each lane indexes them on its own
    u32* queue;        // of offset << TIER_BITS | tier
    u32 queued = 0, uncharged = 0;
    bool defeated = false;

    // add queues the offsets that a probe of the tile at base has passed.
    __device__ __forceinline__ void add(u64 passed, u32 base, u32 tier) {
        for (u32 lanes; !defeated && (lanes = __ballot_sync(ALL_LANES, passed != 0));) {
            if (passed) {
                u32 bit = __ffsll(passed) - 1, at = base + bit / 16 * ROW + 16 * laneIndex() + bit % 16;
                queue[queued + __popc(lanes & ((1u << laneIndex()) - 1))] = at << TIER_BITS | tier;
                passed &= passed - 1;
            }
            queued += __popc(lanes);
            if (queued >= WARP) verify(WARP);
        }
    }

    // verify takes count candidates off the queue. Buckets differ widely in size, so their entries
    // are laid end to end and dealt out to the lanes.
    __device__ __forceinline__ void verify(u32 count) {
        queued -= count;
        __syncwarp();
        u32 candidate = laneIndex() < count ? queue[queued + laneIndex()] : ~0u, at = candidate >> TIER_BITS;
        __syncwarp();
        Bucket bucket = {};
        if (at < job.size) bucket = findBucket(job, filter, tiers, at, candidate % MAX_TIERS);

        u32 sum = runningSum(bucket.size), total = __shfl_sync(ALL_LANES, sum, WARP - 1);
        charge(1 + total / WARP);
        for (u32 dealt = 0; dealt < total && !defeated; dealt += WARP) {
            u32 item = dealt + laneIndex(), owner = firstLaneAbove(sum, item);
            u32 entry = item + __shfl_sync(ALL_LANES, bucket.first + bucket.size - sum, owner);
            u32 tag = __shfl_sync(ALL_LANES, bucket.tag, owner), ownerAt = __shfl_sync(ALL_LANES, at, owner);
            if (item < total) tryEntry(job, __ldg(filter.entries + entry), tag, ownerAt);
        }
    }

    __device__ __forceinline__ void charge(u32 rounds) {
        uncharged += rounds;
        if (uncharged < ROUNDS_PER_CHARGE) return;
        bool overdrawn = laneIndex() == 0 && atomicAdd(&job.status->rounds, (u64)uncharged) + uncharged > filter.budget;
        defeated = __ballot_sync(ALL_LANES, overdrawn);
        uncharged = 0;
    }
};

extern "C" __global__ void __launch_bounds__(1024, 1) filter(Job job, Filter filter) {
    SHARED_WORDS(bloom);
    u32 warp = threadIdx.x / WARP, warps = blockDim.x / WARP;
    u32* queues = bloom + filter.sharedWords;
    Tier* tiers = (Tier*)(queues + warps * QUEUE);
    for (u32 i = threadIdx.x; i < filter.sharedWords / 4; i += blockDim.x) ((uint4*)bloom)[i] = __ldg(filter.sharedBloom + i);
#pragma unroll
    for (u32 t = 0; t < MAX_TIERS; t++) {
        if (threadIdx.x == t) tiers[t] = filter.tiers[t];
    }
    __syncthreads();

    Verifier verifier{job, filter, tiers, queues + warp * QUEUE};
    for (u32 base = (blockIdx.x * warps + warp) * TILE; base < job.size && !verifier.defeated; base += gridDim.x * warps * TILE) {
        Window windows[VECTORS];
        loadTile(job, filter.fold, base, windows);
        for (u32 t = 0; t < filter.tierCount; t++) {
            Tier tier = tiers[t];
            u64 passed = tier.bloom ? probeAtStride<false>(tier, bloom, windows) : probeAtStride<true>(tier, bloom, windows);
            verifier.add(passed, base, t);
        }
    }
    if (!verifier.defeated) verifier.verify(verifier.queued);
}
