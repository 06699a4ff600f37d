package filter

import (
	"math"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// A Plan divides a set of patterns among passes and tiers.
type Plan struct {
	set    *patterns.Set
	passes []passPlan
	runs   []uint32
	cost   float64
}

type passPlan struct {
	selector selector
	stride   int
	anchor   byte
	tiers    []tierPlan
}

type tierPlan struct {
	keyLen int
	back   int
	ids    []uint32
}

// maxGated is the most patterns for which a gate is considered.
const maxGated = 64

const maxStride = 16

var strides = []int{1, 2, 3, 4, 6, 8, 12, maxStride}

// NewPlan returns the cheapest plan that it can find.
func NewPlan(set *patterns.Set) *Plan {
	keyed, runs := make([]uint32, 0, set.Count()), []uint32(nil)
	for id := range uint32(set.Count()) {
		if isRun(set, id) {
			runs = append(runs, id)
		} else {
			keyed = append(keyed, id)
		}
	}
	m := newModel(set)
	best := m.planByLength(keyed)
	if anchored := m.planAnchored(keyed); anchored != nil && anchored.cost < best.cost {
		best = anchored
	}
	best.runs = runs
	return best
}

// Cost returns the cycles that the filter is expected to spend on a byte of text.
func (p *Plan) Cost() float64 { return p.cost }

// A band is one pass over the patterns of a range of lengths.
type band struct {
	longest  int
	selector selector
	stride   int
	keyLen   int
	cost     float64 // with that of the best bands for all longer patterns
}

// planByLength divides patterns into bands of lengths. The shortest pattern of a band limits its
// keys and its stride, but each band is another pass; dynamic programming finds the best cuts.
func (m *model) planByLength(ids []uint32) *Plan {
	h := histogramOf(m.set, ids)
	var from [longLen + 2]band // the first of the best bands for the patterns of each length and up
	for shortest := longLen; shortest >= 1; shortest-- {
		if h[shortest] == 0 {
			from[shortest] = from[shortest+1]
			continue
		}
		from[shortest].cost = math.Inf(1)
		for longest := longLen; longest >= shortest; longest-- {
			b := m.bestBand(h, shortest, longest)
			if b.cost += from[longest+1].cost; b.cost < from[shortest].cost {
				from[shortest] = b
			}
		}
	}

	plan := &Plan{set: m.set, cost: from[1].cost}
	for shortest := 1; from[shortest].longest > 0; shortest = from[shortest].longest + 1 {
		b := from[shortest]
		tier := tierPlan{keyLen: b.keyLen}
		for _, id := range ids {
			if length := min(m.set.Len(id), longLen); shortest <= length && length <= b.longest {
				tier.ids = append(tier.ids, id)
			}
		}
		plan.passes = append(plan.passes, m.narrowed(passPlan{selector: b.selector, stride: b.stride, tiers: []tierPlan{tier}})...)
	}
	for i := len(plan.passes); i > 0; i-- {
		m.narrowToText(plan.passes[:i])
	}
	return plan
}

func (m *model) bestBand(h *histogram, shortest, longest int) band {
	best := band{cost: math.Inf(1)}
	consider := func(selector selector, stride, keyLen int, selectCost func(count int) float64) {
		cost, count := m.siftCost(h, shortest, longest, keyLen, stride)
		if cost += selectCost(count); cost < best.cost {
			best = band{longest: longest, selector: selector, stride: stride, keyLen: keyLen, cost: cost}
		}
	}

	gateLen := min(shortest, simd.GateWidth)
	consider(byGate, 1, gateLen, func(count int) float64 {
		if count > maxGated {
			return math.Inf(1)
		}
		return m.costs.Gate + m.gateShare(count, gateLen)*(visitCost+m.costs.ListProbe)
	})
	for _, stride := range strides {
		for _, limit := range []int{4, simd.MaxRunKeyLen, simd.MaxKeyLen} {
			keyLen := min(shortest-stride+1, limit)
			if keyLen < 1 {
				continue
			}
			consider(byStride, stride, keyLen, func(count int) float64 {
				return probeCost(1/float64(stride), m.strideProbeCost(keyLen, stride), count*stride)
			})
		}
	}
	return best
}

func (m *model) strideProbeCost(keyLen, stride int) float64 {
	switch {
	case !fitsRun(keyLen, stride):
		return m.costs.ListProbe
	case keyLen > 4:
		return 1.1 * m.costs.RunProbe
	default:
		return m.costs.RunProbe
	}
}
