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
	isWide   bool // by the wideGate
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
	for _, other := range []*Plan{m.planAnchored(keyed), m.planWide(keyed)} {
		if other != nil && other.cost < best.cost {
			best = other
		}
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
	h := m.histogramOf(ids)
	var from [longLen + 2]band // the first of the best bands for the patterns of each length and up
	for shortest := longLen; shortest >= 1; shortest-- {
		if h.count(shortest) == 0 {
			from[shortest] = from[shortest+1]
			continue
		}
		from[shortest].cost = math.Inf(1)
		for longest := longLen; longest >= shortest; longest-- {
			if b, ok := m.bestBand(h, shortest, longest, from[longest+1].cost, from[shortest].cost); ok {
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

// bestBand returns the best band for some lengths, if it stays below a limit together with the cost
// of the longer patterns. Hit rates are dear to measure, so it asks only for those that can matter.
func (m *model) bestBand(h *histogram, shortest, longest int, ofLonger, limit float64) (best band, ok bool) {
	count := 0
	for length := shortest; length <= longest; length++ {
		count += h.count(length)
	}
	best.cost = limit
	consider := func(selector selector, stride, keyLen int, selectCost float64) {
		cost := ofLonger + selectCost
		if cost < best.cost {
			cost += m.siftCost(h, shortest, longest, keyLen, stride)
		}
		if cost < best.cost {
			best = band{longest: longest, selector: selector, stride: stride, keyLen: keyLen, cost: cost}
		}
	}

	if count <= maxGated {
		gateLen := min(shortest, simd.GateWidth)
		consider(byGate, 1, gateLen, m.costs.Gate+m.gateShare(count, gateLen)*(visitCost+m.costs.ListProbe))
	}
	for _, stride := range strides {
		for _, longestKey := range []int{4, simd.MaxRunKeyLen, simd.MaxKeyLen} {
			if keyLen := min(shortest-stride+1, longestKey); keyLen >= 1 {
				consider(byStride, stride, keyLen, probeCost(1/float64(stride), m.strideProbeCost(keyLen, stride, count), count*stride))
			}
		}
	}
	return best, best.cost < limit
}

func (m *model) strideProbeCost(keyLen, stride, count int) float64 {
	switch {
	case !fitsRun(keyLen, stride) && bloomSize(count*stride) > secondLevel:
		return m.costs.ListProbe // the listing hides behind the misses
	case !fitsRun(keyLen, stride):
		return m.costs.ListProbe + listCost
	case suitsPairs(m.costs, keyLen, stride, count):
		return m.costs.PairProbe
	case keyLen > 4:
		return 1.1 * m.costs.RunProbe
	default:
		return m.costs.RunProbe
	}
}
