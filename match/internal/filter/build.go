package filter

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// Build makes the filter.
func (p *Plan) Build() *Filter {
	// A modest set is counted whole. In a huge one only the glaring repeats matter.
	sampleSize := 512 << 10
	if p.set.TotalLen() > sampleSize {
		sampleSize = 64 << 10
	}
	sample := sampleOf(p.set, sampleSize)

	f := &Filter{set: p.set}
	for _, plan := range p.passes {
		built := pass{selector: plan.selector, stride: plan.stride, anchor: plan.anchor}
		for _, tier := range plan.tiers {
			hasher := simd.NewHasher(tier.keyLen, p.set.AnyIgnoresCase())
			keys := chooseKeys(p.set, plan, tier, takeCensus(sample, hasher))
			if plan.selector == byGate {
				built.gate = buildGate(p.set, keys, tier.keyLen)
			}
			built.tiers = append(built.tiers, newTier(hasher, tier.back, keys))
		}
		f.passes = append(f.passes, built)
	}
	return f
}

// chooseKeys gives each pattern its rarest key at each remainder of the stride, so that exactly one
// of them falls on a probed position wherever the pattern lies.
func chooseKeys(set *patterns.Set, pass passPlan, tier tierPlan, census *census) []key {
	keys := make([]key, 0, len(tier.ids)*pass.stride)
	var padded paddedTail
	for _, id := range tier.ids {
		tail := tailOf(set, id)
		copy(padded[:], tail)
		e := newEntry(id, tail)
		for remainder := range pass.stride {
			best, lowest := key{}, math.MaxInt
			for at := remainder; at+tier.keyLen <= len(tail) && lowest > 0; at += pass.stride {
				if pass.selector == byAnchor && tail[at+tier.back] != pass.anchor {
					continue
				}
				hash := census.hasher.Sum(padded[at:])
				if score := commonness(tail[at:at+tier.keyLen], census.count(hash)); score < lowest {
					best, lowest = key{hash, e.withDistance(len(tail) - at - tier.back)}, score
				}
			}
			keys = append(keys, best)
		}
	}
	return keys
}

// commonness guesses the logarithm of how often a piece occurs in text, from its count among the
// patterns and from its bytes. It is 0 for a piece that a sample has missed, which is rare enough.
func commonness(piece []byte, count int) int {
	if count == 0 {
		return 0
	}
	score := 3 * bits.Len(uint(count*count))
	for _, b := range piece {
		score += int(byteCommonness[b])
	}
	return score
}

// byteCommonness ranks bytes as text, logs and binaries usually hold them.
var byteCommonness = func() (scores [256]uint8) {
	for score, group := range []string{
		1: "ABCDEFGHIJKLMNOPQRSTUVWXYZjqxz\x01\x02\x03\x04\x08\t\"',-:;=_",
		2: "bcdfghklmpuvwy23456789./\r\n",
		3: "aeinorst01\xff",
		4: " ",
		6: "\x00",
	} {
		for _, b := range []byte(group) {
			scores[b] = uint8(score)
		}
	}
	return scores
}()

// buildGate puts keys that sort together in one bucket, where they let the fewest other bytes pass.
func buildGate(set *patterns.Set, keys []key, keyLen int) simd.Gate {
	bytesOf := func(k key) []byte {
		pattern := set.Bytes(k.entry.id())
		return pattern[len(pattern)-k.entry.toEnd():][:keyLen]
	}
	slices.SortFunc(keys, func(a, b key) int { return bytes.Compare(bytesOf(a), bytesOf(b)) })

	var gate simd.Gate
	for i, k := range keys {
		bucket := i * simd.GateBuckets / len(keys)
		for offset, b := range bytesOf(k) {
			gate.Allow(bucket, offset, b)
			if set.IgnoresCase(k.entry.id()) {
				gate.Allow(bucket, offset, b^caseBitOf(b))
			}
		}
		for offset := keyLen; offset < simd.GateWidth; offset++ {
			gate.AllowAny(bucket, offset)
		}
	}
	return gate
}
