package tables

import (
	"math/bits"

	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/hugepage"
)

// Filter is the filter kernel's tables, but for the [Blooms]. filter.cu says how they are used.
type Filter struct {
	Tiers   []*Tier
	Buckets []uint32 // where each begins in Entries; their number is a power of two, plus one
	Entries []uint64
	Fold    Fold
}

// A Fold is zero, or foldCase if any key ignores case.
type Fold uint64

const foldCase Fold = 0x2020202020202020

// of is foldCase of filter.cu, for eight bytes.
func (f Fold) of(bytes uint64) uint64 { return bytes | bytes>>1&uint64(f) }

func (f Fold) ofByte(b byte) byte { return b | b>>1&byte(f) }

// newFilter builds the filter, on all cores.
func newFilter(keys *keySet) *Filter {
	f := new(Filter)
	if keys.set.AnyIgnoresCase() {
		f.Fold = foldCase
	}
	f.Tiers = planTiers(keys, f.Fold)
	for _, tier := range f.Tiers {
		tier.anchors = chooseAnchors(keys, tier)
	}
	f.fillBuckets(keys)
	return f
}

// fillBuckets sorts the anchors into buckets, by counting.
func (f *Filter) fillBuckets(keys *keySet) {
	const minBuckets = 1 << (kernels.TierBits + kernels.OffsetBits) // so that bucket and tag hold all of a hash
	total := 0
	for _, tier := range f.Tiers {
		total += tier.grams()
	}
	count := ceilPowerOfTwo(max(total, minBuckets))
	shift := HashShift(count)
	buckets, entries := hugepage.Make[uint32](count+1), hugepage.Make[uint64](total)

	for _, tier := range f.Tiers {
		mixed := tier.anchors.mixed
		byOwner(mixed, func(indices []uint32) {
			for _, i := range indices {
				buckets[mixed[i]>>shift]++
			}
		})
	}
	for i := range count {
		buckets[i+1] += buckets[i]
	}
	// Each bucket fills from its end, which leaves its bound at its beginning.
	for t, tier := range f.Tiers {
		a, strideBits := tier.anchors, bits.TrailingZeros(uint(tier.Stride))
		byOwner(a.mixed, func(indices []uint32) {
			var places [ownerBatch]uint32 // found in a loop of their own, so that the cache misses overlap
			for n, i := range indices {
				bound := &buckets[a.mixed[i]>>shift]
				*bound--
				places[n] = *bound
			}
			for n, i := range indices {
				tag := (a.mixed[i]<<kernels.TierBits|uint32(t))<<kernels.OffsetBits | uint32(a.offsets[i])
				entries[places[n]] = uint64(tag)<<32 | uint64(keys.index[tier.ids[i>>strideBits]])
			}
		})
	}
	f.Buckets, f.Entries = buckets, entries
}

func mixForBucket(hash uint32) uint32 { return (hash ^ hash>>15) * kernels.BucketMixer }

// HashShift returns the shift that turns a hash into an index below size, a power of two.
func HashShift(size int) uint32 { return uint32(33 - bits.Len(uint(size))) }

func ceilPowerOfTwo(n int) int  { return 1 << bits.Len(uint(n-1)) }
func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(n)) - 1) }
