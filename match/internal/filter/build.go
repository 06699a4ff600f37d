package filter

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// Build makes the filter.
func (p *Plan) Build() *Filter {
	sample := sampleOf(p.set, p.sampleSize())
	var choosers [][]*chooser
	for _, pass := range p.passes {
		var ofPass []*chooser
		for _, tier := range pass.tiers {
			ofPass = append(ofPass, newChooser(p.set, pass, tier, sample))
		}
		choosers = append(choosers, ofPass)
	}
	for _, c := range slices.Concat(choosers...) {
		c.enterAll(choosers[0][0])
	}

	f := &Filter{set: p.set, runs: newRuns(p.set, p.runs)}
	for i, plan := range p.passes {
		built := pass{selector: plan.selector, stride: plan.stride, anchor: plan.anchor}
		for _, c := range choosers[i] {
			switch {
			case plan.isWide:
				built.gate = wideGate
			case plan.selector == byGate:
				built.gate = buildGate(p.set, c.keys, c.keyLen)
			case plan.selector == byAlphabet:
				built.gate = buildAlphabet(p.set, c.keys)
			}
			built.tiers = append(built.tiers, newTier(c.census.hasher, c.back, c.keys))
		}
		f.passes = append(f.passes, built)
	}
	f.addPairs()
	return f
}

// sampleSize returns how much of the patterns each tier's census takes in. A modest set is counted
// whole, or nearly. In a huge one only the glaring repeats matter, and the census has to stay in the cache.
func (p *Plan) sampleSize() int {
	const hugeSet, ofHugeSet, ofAllPasses = 2 << 20, 64 << 10, 512 << 10
	if p.set.TotalLen() > hugeSet {
		return ofHugeSet
	}
	return ofAllPasses / max(1, len(p.passes))
}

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
