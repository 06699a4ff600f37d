package filter

import (
	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// maxPairedKeys is where too many keys begin to share three bytes.
const maxPairedKeys = 64 << 10

// suitsPairs reports whether simd.Pairs speeds up the search for some keys.
func suitsPairs(costs simd.Costs, keyLen, stride, keys int) bool {
	return costs.PairProbe > 0 && keyLen == simd.PairKeyLen && stride == 1 && keys <= maxPairedKeys
}

// addPairs gives a simd.Pairs to the passes that it suits. It selects the positions for their Bloom
// filter, which is twice as dear to probe but lets fewer pass. It follows from the entries, so it is
// not saved, and a matcher has one on just the machines that gain by it.
func (f *Filter) addPairs() {
	for i := range f.passes {
		p := &f.passes[i]
		keyLen, entries := p.tiers[0].bloom.KeyLen(), p.tiers[0].entries[1:]
		if p.selector == byStride && suitsPairs(simd.Active().Costs, keyLen, p.stride, len(entries)) {
			p.pairs = pairsOf(f.set, entries)
		}
	}
}

func pairsOf(set *patterns.Set, entries []uint64) *simd.Pairs {
	pairs := simd.NewPairs(pairSlots(len(entries)), set.AnyIgnoresCase())
	for _, e := range entries {
		pattern := set.Bytes(entry(e).id())
		var key [simd.PairKeyLen]byte
		copy(key[:], pattern[max(0, len(pattern)-entry(e).toEnd()):]) // a forged entry may lead anywhere
		pairs.Add(key)
	}
	return pairs
}

// pairSlots, like bloomWords, gives a key less room as the filter outgrows the first-level cache.
func pairSlots(keys int) int {
	return powerOfTwo(max(512, min(2*keys, 4<<10), keys/2))
}
