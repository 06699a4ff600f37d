package filter

import (
	"math"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// Rough costs in cycles. They have only to rank plans, and to weigh the filter against the automaton.
const (
	gateCost      = 0.3 // a byte
	anchorCost    = 0.1 // a byte
	runProbeCost  = 1.3
	listProbeCost = 2.3
	roundCost     = 16 // a round of sift
	visitCost     = 8  // an entry that sift looks at
	confirmCost   = 8  // a suspect, apart from its length

	// keyCost spreads the time and memory that a key takes to build over a typical amount of text.
	keyCost = 1e-7
	// resemblance is the share of the text that is taken to look like the patterns.
	resemblance = 0.5
)

const (
	// longLen is the length from which all patterns are alike to the planner.
	longLen = 32
	// modelSampleSize is small because the model takes a census for every length of key.
	modelSampleSize = 24 << 10
)

// A model predicts what a plan will cost for each byte of text.
type model struct {
	set       *patterns.Set
	sample    [][]byte
	frequency [256]float64 // of each byte in the sample, without case
	sameByte  float64      // the chance that two of its bytes are equal
	hitRates  [simd.MaxKeyLen + 1]*[longLen + 1]float64
}

func newModel(set *patterns.Set) *model {
	m := &model{set: set, sample: sampleOf(set, modelSampleSize)}
	// A few patterns say little about an alphabet, so ordinary text gets a say as well.
	const ordinary = "etaoinshrdlcumwfgypb0123456789 ."
	weight := 1 / float64(totalLen(m.sample)+len(ordinary))
	for _, tail := range append([][]byte{[]byte(ordinary)}, m.sample...) {
		for _, b := range tail {
			m.frequency[patterns.Lower(b)] += weight
		}
	}
	for _, f := range m.frequency {
		m.sameByte += f * f
	}
	return m
}

// hitRate returns the chance that the key of a pattern of this length starts at a given position.
func (m *model) hitRate(keyLen, patternLen int) float64 {
	if m.hitRates[keyLen] == nil {
		m.hitRates[keyLen] = m.measureHitRates(keyLen)
	}
	return m.hitRates[keyLen][min(patternLen, longLen)]
}

func (m *model) measureHitRates(keyLen int) *[longLen + 1]float64 {
	census := takeCensus(m.sample, simd.NewHasher(keyLen, m.set.AnyIgnoresCase()))
	var twins, sampled [longLen + 1]float64
	var padded paddedTail
	for _, tail := range m.sample {
		pieces := len(tail) - keyLen + 1
		if pieces <= 0 {
			continue
		}
		copy(padded[:], tail)
		fewest, shared := math.MaxInt, 0
		for at := range pieces {
			others := max(0, census.count(census.hasher.Sum(padded[at:]))-1)
			fewest, shared = min(fewest, others), shared+min(others, 1)
		}
		// The key will be the rarest piece. But in a sample some piece is rare by luck, so the
		// others count a little too.
		class := min(len(tail), longLen)
		twins[class] += float64(fewest) + 0.25*float64(shared)/float64(pieces)
		sampled[class]++
	}

	byChance := math.Pow(min(1, 1.5*m.sameByte), float64(keyLen))
	positions := float64(max(totalLen(m.sample), modelSampleSize/8))
	var rates [longLen + 1]float64
	for class := range rates {
		rates[class] = resemblance * (byChance + twins[class]/max(1, sampled[class])/positions)
	}
	return &rates
}

// A histogram counts patterns by length, up to longLen.
type histogram [longLen + 1]int

func histogramOf(set *patterns.Set, ids []uint32) *histogram {
	var h histogram
	for _, id := range ids {
		h[min(set.Len(id), longLen)]++
	}
	return &h
}

// siftCost returns the cost of the true hits on the keys of the patterns from shortest to longest,
// and how many patterns those are.
func (m *model) siftCost(h *histogram, shortest, longest, keyLen int) (cost float64, count int) {
	for length := shortest; length <= longest; length++ {
		if h[length] > 0 {
			cost += visitCost * float64(h[length]) * m.hitRate(keyLen, length)
			count += h[length]
		}
	}
	return cost, count
}

// probeCost returns the cost of probing a share of all positions in a Bloom filter of so many keys.
func probeCost(share, inCache float64, keys int) float64 {
	const secondLevel, lastLevel = 512 << 10, 16 << 20
	switch size := 4 * bloomWords(keys); {
	case size > lastLevel:
		inCache += 6
	case size > secondLevel:
		inCache += 2
	}
	return share*inCache + keyCost*float64(keys)
}

// gateShare returns the share of positions that pass a gate for count keys.
func (m *model) gateShare(count, keyLen int) float64 {
	buckets := float64(min(count, simd.GateBuckets))
	each := float64(count) / buckets
	// The nibbles of a bucket's bytes also pass in every other pairing.
	perByte := min(1, max(m.sameByte*each, each*each/256))
	return min(1, buckets*math.Pow(perByte, float64(keyLen)))
}
