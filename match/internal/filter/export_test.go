package filter

import (
	"slices"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// EveryPlan returns the plans that are valid for a set, however poor.
func EveryPlan(set *patterns.Set) []*Plan {
	shortest := set.MaxLen()
	for _, id := range set.IDs() {
		shortest = min(shortest, set.Len(id))
	}
	var plans []*Plan
	add := func(selector selector, stride, keyLen int) {
		tiers := []tierPlan{{keyLen: keyLen, ids: set.IDs()}}
		plans = append(plans, &Plan{set: set, passes: []passPlan{{selector: selector, stride: stride, tiers: tiers}}})
	}
	add(byGate, 1, min(shortest, 4))
	add(byStride, 1, min(shortest, simd.PairKeyLen))
	for _, stride := range strides {
		if stride <= shortest {
			add(byStride, stride, min(shortest-stride+1, 1+(set.Count()+stride)%16))
		}
		if keyLen := min(shortest-stride+1, simd.MinStretchLen+set.Count()%13); keyLen >= simd.MinStretchLen && (set.Count()+stride)%3 == 0 {
			add(byAlphabet, stride, keyLen)
		}
	}
	m := newModel(set)
	for _, plan := range []*Plan{m.planAnchored(set.IDs()), m.planWide(set.IDs())} {
		if plan != nil {
			plans = append(plans, plan)
		}
	}
	return append(plans, NewPlan(set))
}

// HasPairs reports whether some pass selects its positions by a simd.Pairs.
func (f *Filter) HasPairs() bool {
	return slices.ContainsFunc(f.passes, func(p pass) bool { return p.pairs != nil })
}
