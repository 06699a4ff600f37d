package filter

import (
	"math"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// Rough costs in cycles. They have only to rank plans, and to weigh the filter against the automaton.
// Those of selecting and probing depend on the vector level, and are in model.costs.
const (
	roundCost   = 64 // a round of sift
	visitCost   = 14 // an entry that sift looks at
	stepCost    = 2  // a comparison of two matches with one end
	confirmCost = 8  // a suspect, apart from its length

	// keyCost spreads the time and memory that a key takes to build over a typical amount of text.
	keyCost = 1e-7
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
	costs     simd.Costs
	sample    [][]byte
	frequency [256]float64                   // of each byte in the sample, without case
	sameByte  float64                        // the chance that two of its bytes are equal
	twins     [simd.MaxKeyLen + 1][][]uint16 // see twinsOf
	hitRates  [simd.MaxKeyLen + 1][maxStride + 1]*[longLen + 1]float64
}

func newModel(set *patterns.Set) *model {
	m := &model{set: set, costs: simd.Active().Costs, sample: sampleOf(set, modelSampleSize)}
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

// hitRate returns how many keys of a pattern of this length a byte of text will hit.
func (m *model) hitRate(keyLen, stride, patternLen int) float64 {
	rates := &m.hitRates[keyLen][stride]
	if *rates == nil {
		*rates = m.measureHitRates(keyLen, stride)
	}
	return (*rates)[min(patternLen, longLen)]
}

func (m *model) measureHitRates(keyLen, stride int) *[longLen + 1]float64 {
	var twins, sampled [longLen + 1]float64
	for _, pieces := range m.twinsOf(keyLen) {
		if len(pieces) >= stride {
			class := min(len(pieces)+keyLen-1, longLen)
			twins[class] += twinsOfKeys(pieces, stride)
			sampled[class]++
		}
	}

	byChance := math.Pow(min(1, 1.5*m.sameByte), float64(keyLen))
	positions := float64(max(totalLen(m.sample), modelSampleSize/8))
	var rates [longLen + 1]float64
	for class := range rates {
		rates[class] = byChance + twins[class]/max(1, sampled[class])/positions
	}
	return &rates
}

// twinsOfKeys returns the mean number of twins of the keys that a pattern will get: its rarest piece
// at each remainder. In a sample some piece is rare by luck, so the others count a little too.
func twinsOfKeys(pieces []uint16, stride int) float64 {
	ofKeys, shared := 0, 0
	for remainder := range stride {
		fewest := pieces[remainder]
		for at := remainder; at < len(pieces); at += stride {
			fewest, shared = min(fewest, pieces[at]), shared+int(min(pieces[at], 1))
		}
		ofKeys += int(fewest)
	}
	return float64(ofKeys)/float64(stride) + 0.25*float64(shared)/float64(len(pieces))
}

// twinsOf returns, for each piece of each sampled pattern, how many other pieces equal it.
func (m *model) twinsOf(keyLen int) [][]uint16 {
	if m.twins[keyLen] != nil {
		return m.twins[keyLen]
	}
	census := takeCensus(m.sample, simd.NewHasher(keyLen, m.set.AnyIgnoresCase()))
	all := make([]uint16, 0, totalLen(m.sample))
	var padded paddedTail
	for _, tail := range m.sample {
		copy(padded[:], tail)
		first := len(all)
		for at := range len(tail) - keyLen + 1 {
			all = append(all, uint16(max(0, census.count(census.hasher.Sum(padded[at:]))-1)))
		}
		m.twins[keyLen] = append(m.twins[keyLen], all[first:])
	}
	return m.twins[keyLen]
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
func (m *model) siftCost(h *histogram, shortest, longest, keyLen, stride int) (cost float64, count int) {
	for length := shortest; length <= longest; length++ {
		if h[length] > 0 {
			cost += visitCost * float64(h[length]) * m.hitRate(keyLen, stride, length)
			count += h[length]
		}
	}
	return cost, count
}

// probeCost returns the cost of probing a share of all positions in a Bloom filter of so many keys.
func probeCost(share, inCache float64, keys int) float64 {
	const firstLevel, secondLevel, lastLevel = 32 << 10, 512 << 10, 16 << 20
	switch size := 4 * bloomWords(keys); {
	case size > lastLevel:
		inCache += 6
	case size > secondLevel:
		inCache += 3
	case size > firstLevel:
		inCache += 0.7
	}
	return share*(inCache+falseShare(keys)*2*visitCost) + keyCost*float64(keys)
}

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
