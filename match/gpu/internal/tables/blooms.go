package tables

import (
	"math/bits"

	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/hugepage"
)

// Blooms are a filter's Bloom filters: the only tables that depend on the card.
type Blooms struct {
	Shared []uint32
	Own    [kernels.MaxTiers][]uint32 // nil for a tier that uses Shared
}

// NewBlooms builds them for cards that give a block sharedBytes of shared memory.
func NewBlooms(f *Filter, sharedBytes int) *Blooms {
	b := allocateBlooms(f, floorPowerOfTwo((sharedBytes-kernels.FilterScratch)/4))
	for t, tier := range f.Tiers {
		bloom, hashes := b.Of(t), tier.anchors.hashes
		shift := HashShift(len(bloom))
		byOwner(hashes, func(indices []uint32) {
			for _, i := range indices {
				mixed, _ := bits.Mul32(hashes[i], kernels.BitMixer)
				bloom[hashes[i]>>shift] |= 1<<(mixed%32) | 1<<(mixed>>5%32)
			}
		})
	}
	return b
}

// allocateBlooms puts tiers in shared memory for as long as they fit, the shortest keys first, since
// those are probed most often. The others get a filter each, sized to stay in the card's L2 cache.
func allocateBlooms(f *Filter, maxSharedWords int) *Blooms {
	const (
		maxGramsPerWord = 2       // which passes 3% of the probes
		leastWords      = 8 << 10 // beyond this, shared memory is taken from the L1 cache
		cachedWords     = 2 << 20
	)
	b, sharedGrams := new(Blooms), 0
	for t, tier := range f.Tiers {
		grams := tier.grams()
		if sharedGrams+grams <= maxGramsPerWord*maxSharedWords {
			sharedGrams += grams
		} else {
			b.Own[t] = hugepage.Make[uint32](ceilPowerOfTwo(max(min(2*grams, cachedWords), grams/maxGramsPerWord, leastWords)))
		}
	}
	b.Shared = make([]uint32, min(ceilPowerOfTwo(max(sharedGrams, leastWords)), maxSharedWords))
	return b
}

// Of returns the Bloom filter that the tier of this index uses.
func (b *Blooms) Of(tier int) []uint32 {
	if b.Own[tier] == nil {
		return b.Shared
	}
	return b.Own[tier]
}
