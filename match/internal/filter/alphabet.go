package filter

import (
	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// Hashes in hex, and numbers, are spelt with few bytes. Most text has no long stretch of just
// those, and to see that is cheaper than a probe that misses the cache.
const (
	maxAlphabet     = 24
	minAlphabetKeys = 32 << 10 // fewer have a Bloom filter that stays in the cache
)

// narrowed returns a pass by stride as it is, or as one by alphabet and one for the few patterns
// that are spelt otherwise.
func (m *model) narrowed(pass passPlan) []passPlan {
	tier := pass.tiers[0]
	if pass.selector != byStride || fitsRun(tier.keyLen, pass.stride) || tier.keyLen < simd.StretchLen ||
		len(tier.ids)*pass.stride < minAlphabetKeys {
		return []passPlan{pass}
	}
	usual, size := usualBytes(m.set, tier.ids)
	if size > maxAlphabet {
		return []passPlan{pass}
	}
	inside, outside := make([]uint32, 0, len(tier.ids)), []uint32(nil)
	for _, id := range tier.ids {
		if usual.spells(tailOf(m.set, id)) {
			inside = append(inside, id)
		} else {
			outside = append(outside, id)
		}
	}
	if len(outside) > len(inside)/4 {
		return []passPlan{pass}
	}
	passes := []passPlan{{selector: byAlphabet, stride: pass.stride, tiers: []tierPlan{{keyLen: tier.keyLen, ids: inside}}}}
	if len(outside) > 0 {
		passes = append(passes, passPlan{selector: byStride, stride: pass.stride, tiers: []tierPlan{{keyLen: tier.keyLen, ids: outside}}})
	}
	return passes
}

type alphabet [256]bool

func (a *alphabet) spells(text []byte) bool {
	for _, b := range text {
		if !a[b] {
			return false
		}
	}
	return true
}

// usualBytes returns the bytes that make up more than their share of a sample of some patterns.
func usualBytes(set *patterns.Set, ids []uint32) (usual *alphabet, size int) {
	var counts [256]int
	total := 0
	for i := 0; i < len(ids); i += len(ids)/1024 | 1 {
		for _, b := range tailOf(set, ids[i]) {
			counts[b]++
			total++
		}
	}
	usual = new(alphabet)
	for b, count := range counts {
		if usual[b] = count > total/len(counts); usual[b] {
			size++
		}
	}
	return usual, size
}

// buildAlphabet allows every byte of the patterns that have keys. It tells apart the rows of the
// ASCII table, which have a bucket each.
func buildAlphabet(set *patterns.Set, keys []key) simd.Gate {
	var used alphabet
	for i, k := range keys {
		if i == 0 || k.entry.id() != keys[i-1].entry.id() {
			for _, b := range tailOf(set, k.entry.id()) {
				used[b] = true
			}
		}
	}
	var gate simd.Gate
	for i := range used {
		if b := byte(i); used[b] || set.AnyIgnoresCase() && used[b^caseBitOf(b)] {
			gate.Allow(int(b>>4)%simd.GateBuckets, 0, b)
		}
	}
	return gate
}
