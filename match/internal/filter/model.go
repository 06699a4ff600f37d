package filter

import (
	"math"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/rarity"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// No text is at hand when a filter is planned, but the patterns say what it will be.
//
// Printable ones (words, domains, hashes) are sought in text that resembles them: a piece that many
// of them share, like "http" or ".com", will be common in it too. A set with binary patterns is sought
// in programs, files and traffic. Only a part of those resembles the patterns, and the rest is
// as package rarity describes it.
const (
	// A set is for binary text if more than this share of its patterns is not printable.
	maxUnprintableShare = 1.0 / 32
	// likeShare is how much of binary text resembles the narrow patterns, and wideShare the wide ones.
	likeShare = 1.0 / 8
	wideShare = 1.0 / 32
)

const (
	// longLen is the length from which all patterns are alike to the planner.
	longLen = 32
	// modelSampleSize is small because the model takes a census for every length of key.
	modelSampleSize = 24 << 10
	// Short patterns have little choice of key, so that one in hundreds can spoil a plan. The sample
	// of each length has this many patterns, divided by the square of the length.
	lengthSampleSize = 8 << 10
)

// A form says how a pattern is spelt.
type form int

const (
	narrow form = iota
	wide
	forms
)

// A model predicts what a plan will cost for each byte of text.
type model struct {
	set       *patterns.Set
	costs     simd.Costs
	sample    [][]byte
	forms     []form // of the sample
	hasWide   bool
	frequency [256]float64   // of each byte in the sample, without case and the zeros of wide patterns
	sameByte  float64        // the chance that two of those bytes are equal
	likeness  [forms]float64 // the share of the text that resembles the patterns of each form

	byLength [longLen + 1][]rarity.Pieces   // samples, if the text is binary
	twins    [simd.MaxKeyLen + 1][][]uint16 // see twinsOf
	hitRates [simd.MaxKeyLen + 1][maxStride + 1]*hitRates
}

// hitRates say how many keys of one pattern a byte of text will hit, by the pattern's form and length.
type hitRates [forms][longLen + 1]float64

func newModel(set *patterns.Set) *model {
	m := &model{set: set, costs: simd.Active().Costs, sample: sampleOf(set, modelSampleSize)}
	unprintable := 0
	for _, tail := range m.sample {
		m.hasWide = m.hasWide || hasWideKey(tail, wideKeyLen)
		m.forms = append(m.forms, m.formOf(tail))
		if !printable.spells(tail) {
			unprintable++
		}
	}
	m.countBytes()

	m.likeness = [forms]float64{narrow: 1, wide: wideShare}
	if float64(unprintable) > maxUnprintableShare*float64(len(m.sample)) {
		m.likeness[narrow] = likeShare
		m.sampleByLength()
	}
	return m
}

func (m *model) formOf(tail []byte) form {
	if m.hasWide && hasWideKey(tail, wideKeyLen) {
		return wide
	}
	return narrow
}

func (m *model) countBytes() {
	// A few patterns say little about an alphabet, so ordinary text gets a say as well.
	const ordinary = "etaoinshrdlcumwfgypb0123456789 ."
	var counts [256]float64
	total := 0.0
	for _, tail := range append([][]byte{[]byte(ordinary)}, m.sample...) {
		isWide := m.formOf(tail) == wide
		for _, b := range tail {
			if b != 0 || !isWide {
				counts[patterns.Lower(b)]++
				total++
			}
		}
	}
	for b, count := range counts {
		m.frequency[b] = count / total
		m.sameByte += m.frequency[b] * m.frequency[b]
	}
}

func (m *model) sampleByLength() {
	var ids [longLen + 1][]uint32
	for id := range uint32(m.set.Count()) {
		if length := min(m.set.Len(id), longLen); !isRun(m.set, id) {
			ids[length] = append(ids[length], id)
		}
	}
	for length := 1; length <= longLen; length++ {
		all := ids[length]
		sample := make([]rarity.Pieces, min(len(all), lengthSampleSize/(length*length)))
		for i := range sample {
			sample[i].Reset(tailOf(m.set, all[i*len(all)/len(sample)]), m.set.AnyIgnoresCase())
		}
		m.byLength[length] = sample
	}
}

// shareOf returns the share of the text that one byte makes up.
func (m *model) shareOf(b byte) float64 {
	inBinary := rarity.Of([]byte{b}, true).Chance()
	return m.likeness[narrow]*m.frequency[patterns.Lower(b)] + (1-m.likeness[narrow])*inBinary
}

func (m *model) hitRatesOf(keyLen, stride int) *hitRates {
	rates := &m.hitRates[keyLen][stride]
	if *rates == nil {
		*rates = m.measureHitRates(keyLen, stride)
	}
	return *rates
}

func (m *model) measureHitRates(keyLen, stride int) *hitRates {
	var twins, sampled, rates hitRates
	for i, pieces := range m.twinsOf(keyLen) {
		if len(pieces) >= stride {
			length := min(len(pieces)+keyLen-1, longLen)
			twins[m.forms[i]][length] += twinsOfKeys(pieces, stride)
			sampled[m.forms[i]][length]++
		}
	}

	// Bytes go together, so that pieces agree more often than their single bytes would have it.
	const affinity = 1.5
	same := min(1, affinity*m.sameByte)
	byChance := [forms]float64{narrow: math.Pow(same, float64(keyLen)), wide: math.Pow(same, float64(keyLen)/2) / 2}
	inNoise := math.Pow(affinity/256, float64(keyLen))
	positions := float64(max(totalLen(m.sample), modelSampleSize/8))
	for length := keyLen + stride - 1; length <= longLen; length++ {
		inBinary := max(inNoise, m.rateInBinary(keyLen, stride, length))
		for form, likeness := range m.likeness {
			inLike := byChance[form] + twins[form][length]/max(1, sampled[form][length])/positions
			rates[form][length] = likeness*inLike + (1-m.likeness[narrow])*inBinary
		}
	}
	return &rates
}

// rateInBinary returns the mean chance of the keys that the patterns of a length will get.
func (m *model) rateInBinary(keyLen, stride, length int) float64 {
	sum := 0.0
	for i := range m.byLength[length] {
		for remainder := range stride {
			var rarest rarity.Rarity
			for at := remainder; at+keyLen <= length && rarest < rareEnough; at += stride {
				rarest = max(rarest, m.byLength[length][i].At(at, keyLen))
			}
			if rarest < rareEnough {
				sum += rarest.Chance()
			}
		}
	}
	return sum / float64(stride*max(1, len(m.byLength[length])))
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
