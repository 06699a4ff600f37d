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
			switch plan.selector {
			case byGate:
				built.gate = buildGate(p.set, c.keys, c.keyLen)
			case byAlphabet:
				built.gate = buildAlphabet(p.set, c.keys)
			}
			built.tiers = append(built.tiers, newTier(c.census.hasher, c.back, c.keys))
		}
		f.passes = append(f.passes, built)
	}
	return f
}

// A chooser gathers the keys of one tier.
type chooser struct {
	passPlan
	tierPlan
	set    *patterns.Set
	census *census
	keys   []key
}

func newChooser(set *patterns.Set, pass passPlan, tier tierPlan, sample [][]byte) *chooser {
	census := takeCensus(sample, simd.NewHasher(tier.keyLen, set.AnyIgnoresCase()))
	return &chooser{pass, tier, set, census, make([]key, 0, len(tier.ids)*pass.stride)}
}

// glaringCount is a count in the census that chance does not explain.
const glaringCount = 8

// enterAll enters the tier's patterns. A wide stride can force a common key on a pattern that is
// mostly padding; such a one goes to the tier of the shortest patterns if it is better off there.
func (c *chooser) enterAll(shortest *chooser) {
	canMove := shortest.selector == byStride && shortest.stride < c.stride
	for _, id := range c.ids {
		ours, theirs := len(c.keys), len(shortest.keys)
		hits := c.enter(id)
		if !canMove || hits < glaringCount {
			continue
		}
		if shortest.enter(id) < hits {
			c.keys = c.keys[:ours]
		} else {
			shortest.keys = shortest.keys[:theirs]
		}
	}
}

// enter gives a pattern its rarest key at each remainder of the stride, so that exactly one of them
// falls on a probed position wherever the pattern lies. It returns their mean count in the census.
func (c *chooser) enter(id uint32) (hits int) {
	tail := tailOf(c.set, id)
	var padded paddedTail
	copy(padded[:], tail)
	for remainder := range c.stride {
		best, lowest := 0, math.MaxInt
		for at := remainder; at+c.keyLen <= len(tail) && lowest > 0; at += c.stride {
			if c.selector == byAnchor && tail[at+c.back] != c.anchor {
				continue
			}
			count := c.census.count(c.census.hasher.Sum(padded[at:]))
			if score := commonness(tail[at:at+c.keyLen], count); score < lowest {
				best, lowest = at, score
			}
		}
		hash := c.census.hasher.Sum(padded[best:])
		c.keys = append(c.keys, key{hash, newEntry(id, tail, best, c.keyLen, c.back)})
		hits += c.census.count(hash)
	}
	return hits / c.stride
}

// commonness guesses the logarithm of how often a piece occurs in text, from its count among the
// patterns and from its bytes. It is 0 for a piece that a sample has missed, which is rare enough.
func commonness(piece []byte, count int) int {
	if count == 0 {
		return 0
	}
	score := 3 * bits.Len(uint(count*count))
	if len(piece) > 1 && bytes.Equal(piece[1:], piece[:len(piece)-1]) {
		score += 8 // a run in the text holds it at every position
	}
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
