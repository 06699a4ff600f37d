package tables

import (
	"math/bits"

	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/hugepage"
)

// Filter is the filter kernel's tables. filter.cu says how they are used.
type Filter struct {
	Tiers       []*Tier
	SharedBloom []uint32
	Buckets     []uint32 // where each begins in Entries; their number is a power of two, plus one
	Entries     []uint64
	Fold        uint32
}

// NewFilter builds the filter for cards that give a block sharedBytes of shared memory.
func NewFilter(keys *Keys, sharedBytes int) *Filter {
	f := new(Filter)
	if keys.set.AnyIgnoresCase() {
		f.Fold = 0x20202020 // cheaper than true folding, and merges more bytes, which is harmless
	}
	f.Tiers = planTiers(keys, f.Fold)
	f.allocateBlooms(floorPowerOfTwo((sharedBytes - kernels.FilterScratch) / 4))

	anchors := make([][]anchor, len(f.Tiers))
	for t, tier := range f.Tiers {
		anchors[t] = chooseAnchors(keys, tier)
		bloom := f.BloomOf(tier)
		for _, a := range anchors[t] {
			word, mask := bloomBits(a.hash, len(bloom))
			bloom[word] |= mask
		}
	}
	f.fillBuckets(keys, anchors)
	return f
}

// allocateBlooms puts tiers in shared memory for as long as they fit, the shortest keys first, since
// those are probed most often. The others get a filter each, sized to stay in the card's L2 cache.
func (f *Filter) allocateBlooms(maxSharedWords int) {
	const (
		maxGramsPerWord = 2       // which passes 3% of the probes
		leastShared     = 8 << 10 // words; beyond this, shared memory is taken from the L1 cache
		cachedWords     = 2 << 20
	)
	sharedGrams := 0
	for _, tier := range f.Tiers {
		grams := tier.grams()
		if sharedGrams+grams <= maxGramsPerWord*maxSharedWords {
			sharedGrams += grams
		} else {
			tier.Bloom = hugepage.Make[uint32](ceilPowerOfTwo(max(min(2*grams, cachedWords), grams/maxGramsPerWord)))
		}
	}
	f.SharedBloom = make([]uint32, min(ceilPowerOfTwo(max(sharedGrams, leastShared)), maxSharedWords))
}

// BloomOf returns the Bloom filter that a tier uses.
func (f *Filter) BloomOf(tier *Tier) []uint32 {
	if tier.Bloom == nil {
		return f.SharedBloom
	}
	return tier.Bloom
}

// fillBuckets sorts the anchors into buckets, by counting.
func (f *Filter) fillBuckets(keys *Keys, anchors [][]anchor) {
	const minBuckets = 1 << (kernels.TierBits + kernels.OffsetBits) // so that bucket and tag hold all of a hash
	total := 0
	for _, tier := range f.Tiers {
		total += tier.grams()
	}
	buckets := ceilPowerOfTwo(max(total, minBuckets))
	shift := HashShift(buckets)
	f.Buckets, f.Entries = hugepage.Make[uint32](buckets+1), hugepage.Make[uint64](total)

	for _, ofTier := range anchors {
		for _, a := range ofTier {
			f.Buckets[mixForBucket(a.hash)>>shift]++
		}
	}
	for i := range buckets {
		f.Buckets[i+1] += f.Buckets[i]
	}
	// Each bucket fills from its end, which leaves its bound at its beginning.
	for t, tier := range f.Tiers {
		for i, a := range anchors[t] {
			mixed := mixForBucket(a.hash)
			tag := (mixed<<kernels.TierBits|uint32(t))<<kernels.OffsetBits | uint32(a.offset)
			bound := &f.Buckets[mixed>>shift]
			*bound--
			f.Entries[*bound] = uint64(tag)<<32 | uint64(keys.index[tier.ids[i/tier.Stride]])
		}
	}
}

// bloomBits returns the word of a Bloom filter, and the two bits in it, that stand for a hash.
func bloomBits(hash uint32, words int) (word, mask uint32) {
	mixed, _ := bits.Mul32(hash, kernels.BitMixer)
	return hash >> HashShift(words), 1<<(mixed%32) | 1<<(mixed>>5%32)
}

func mixForBucket(hash uint32) uint32 { return (hash ^ hash>>15) * kernels.BucketMixer }

// HashShift returns the shift that turns a hash into an index below size, a power of two.
func HashShift(size int) uint32 { return uint32(33 - bits.Len(uint(size))) }

func ceilPowerOfTwo(n int) int  { return 1 << bits.Len(uint(n-1)) }
func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(n)) - 1) }
