package filter

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/rarity"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// A chooser gathers the keys of one tier.
type chooser struct {
	passPlan
	tierPlan
	set    *patterns.Set
	census *census
	keys   []key
	pieces rarity.Pieces // of the pattern in hand
}

func newChooser(set *patterns.Set, pass passPlan, tier tierPlan, sample [][]byte) *chooser {
	return &chooser{
		passPlan: pass,
		tierPlan: tier,
		set:      set,
		census:   takeCensus(sample, simd.NewHasher(tier.keyLen, set.AnyIgnoresCase())),
		keys:     make([]key, 0, len(tier.ids)*pass.stride),
	}
}

const (
	// rareEnough ends the search for a key: a million such keys would stop one position in a hundred.
	rareEnough = 26 * rarity.Bit
	// runPenalty is for a piece that repeats one byte, since a run in the text holds it at every position.
	runPenalty = 4 * rarity.Bit

	// glaringCount is a count in the census that chance does not explain.
	glaringCount = 8
	// glaringRarity is worth one such count.
	glaringRarity = 13 * rarity.Bit
)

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
// falls on a probed position wherever the pattern lies. It returns how often they will be hit, as
// a mean count in the census.
func (c *chooser) enter(id uint32) (hits int) {
	tail := tailOf(c.set, id)
	var padded paddedTail
	copy(padded[:], tail)
	c.pieces.Reset(tail, c.set.AnyIgnoresCase())
	for remainder := range c.stride {
		at := c.rarestKey(padded[:len(tail)], remainder)
		hash := c.census.hasher.Sum(padded[at:])
		c.keys = append(c.keys, key{hash, newEntry(id, tail, at, c.keyLen, c.back)})
		hits += c.census.count(hash) + glaringCount<<(glaringRarity/rarity.Bit)>>(c.pieces.At(at, c.keyLen)/rarity.Bit)
	}
	return hits / c.stride
}

// rarestKey returns the offset of the best key at one remainder, in a tail that has been padded.
// It goes by the key's bytes, and by how many patterns share it.
func (c *chooser) rarestKey(tail []byte, remainder int) (offset int) {
	highest := rarity.Rarity(math.MinInt)
	for at := remainder; at+c.keyLen <= len(tail) && highest < rareEnough; at += c.stride {
		score := min(c.pieces.At(at, c.keyLen), rareEnough)
		if score <= highest || !c.selects(tail[at:]) {
			continue
		}
		count := c.census.count(c.census.hasher.Sum(tail[at:cap(tail)]))
		score -= rarity.Bit * rarity.Rarity(bits.Len(uint(count*count)))
		if count > 0 && repeatsOneByte(tail[at:at+c.keyLen]) {
			score -= runPenalty
		}
		if score > highest {
			offset, highest = at, score
		}
	}
	return offset
}

// selects reports whether the pass would look at a key with which text begins.
func (c *chooser) selects(text []byte) bool {
	switch {
	case c.isWide:
		return beginsWide(text)
	case c.selector == byAnchor:
		return text[c.back] == c.anchor
	default:
		return true
	}
}

func repeatsOneByte(p []byte) bool {
	return len(p) > 1 && p[0] == p[1] && bytes.Equal(p[1:], p[:len(p)-1])
}
