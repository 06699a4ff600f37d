package filter

import (
	"math"

	"github.com/pinspot/pinspot/match/internal/simd"
)

// Rough costs in cycles. They have only to rank plans, and to weigh the filter against the automaton.
// Those of selecting and probing depend on the vector level, and are in model.costs.
const (
	roundCost   = 64 // a round of sift
	visitCost   = 14 // an entry that sift looks at
	stepCost    = 2  // a comparison of two matches with one end
	confirmCost = 8  // a suspect, apart from its length
	listCost    = 2  // a position of a wide stride, to list it and to fetch its text

	// keyCost spreads the time and memory that a key takes to build over a typical amount of text.
	keyCost = 1e-7
)

// Sizes of a Bloom filter at which it outgrows a cache.
const firstLevel, nearFirstLevel, secondLevel, lastLevel = 32 << 10, 128 << 10, 512 << 10, 16 << 20

// A histogram counts patterns by form, and by length up to longLen.
type histogram [forms][longLen + 1]int

func (m *model) histogramOf(ids []uint32) *histogram {
	var h histogram
	for _, id := range ids {
		h[m.formOf(tailOf(m.set, id))][min(m.set.Len(id), longLen)]++
	}
	return &h
}

func (h *histogram) count(length int) int { return h[narrow][length] + h[wide][length] }

// siftCost returns the cost of the true hits on the keys of the patterns from shortest to longest.
func (m *model) siftCost(h *histogram, shortest, longest, keyLen, stride int) float64 {
	rates, hits := m.hitRatesOf(keyLen, stride), 0.0
	for form := range forms {
		for length := shortest; length <= longest; length++ {
			hits += float64(h[form][length]) * rates[form][length]
		}
	}
	return visitCost * hits
}

// tierCost returns the cost of a tier that is probed at a list of positions: a share of all.
func (m *model) tierCost(tier tierPlan, share float64) float64 {
	sifting := m.siftCost(m.histogramOf(tier.ids), tier.keyLen, longLen, tier.keyLen, 1)
	return sifting + probeCost(share, m.costs.ListProbe, len(tier.ids))
}

// probeCost returns the cost of probing a share of all positions in a Bloom filter of so many keys.
func probeCost(share, inCache float64, keys int) float64 {
	switch size := bloomSize(keys); {
	case size > lastLevel:
		inCache += 6
	case size > secondLevel:
		inCache += 3
	case size > nearFirstLevel:
		inCache += 0.7
	case size > firstLevel:
		inCache += 0.3
	}
	return share*(inCache+falseShare(keys)*2*visitCost) + keyCost*float64(keys)
}

func bloomSize(keys int) int { return 4 * bloomWords(keys) }

// falseShare returns about the share of absent keys that pass a Bloom filter of so many keys.
func falseShare(keys int) float64 {
	perWord := float64(keys) / float64(bloomWords(keys))
	return 0.003 * perWord * max(1, perWord)
}

// gateShare returns the share of positions that pass a gate for count keys.
func (m *model) gateShare(count, keyLen int) float64 {
	buckets := float64(min(count, simd.GateBuckets))
	each := float64(count) / buckets
	// The nibbles of a bucket's bytes also pass in every other pairing.
	perByte := min(1, max(m.sameByte*each, each*each/256))
	return min(1, buckets*math.Pow(perByte, float64(keyLen)))
}
