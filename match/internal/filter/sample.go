package filter

import (
	"math/bits"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// tailOf returns the part of a pattern that keys come from.
func tailOf(set *patterns.Set, id uint32) []byte {
	pattern := set.Bytes(id)
	return pattern[max(0, len(pattern)-tailLen):]
}

// divide returns the patterns whose tails pass a test, and the others.
func divide(set *patterns.Set, ids []uint32, test func(tail []byte) bool) (passing, others []uint32) {
	passing = make([]uint32, 0, len(ids))
	for _, id := range ids {
		if test(tailOf(set, id)) {
			passing = append(passing, id)
		} else {
			others = append(others, id)
		}
	}
	return passing, others
}

// A paddedTail is a copy of a tail with room to hash a key at any offset.
type paddedTail [tailLen + simd.MaxKeyLen]byte

// sampleOf returns the tails of about size bytes' worth of patterns, or of all if there are fewer.
func sampleOf(set *patterns.Set, size int) [][]byte {
	count := uint64(set.Count())
	wanted := min(count, max(uint64(size/tailLen), count*uint64(size)/uint64(set.TotalLen())))
	sample := make([][]byte, wanted)
	for i := range wanted {
		// One from each stretch of ids, at no regular place: lists often repeat their kinds in a cycle.
		first, next := i*count/wanted, (i+1)*count/wanted
		sample[i] = tailOf(set, uint32(first+(i*0x9e3779b97f4a7c15>>32)%(next-first)))
	}
	return sample
}

// A census counts the pieces of one length in a sample. Of those that fall on one pair of slots it
// keeps the two most frequent: a common piece that it had lost would look like the best of keys.
type census struct {
	hasher simd.Hasher
	shift  uint
	pairs  [][2]censusSlot
}

type censusSlot struct{ check, count uint16 }

func takeCensus(sample [][]byte, hasher simd.Hasher) *census {
	size := powerOfTwo(totalLen(sample) + 1)
	c := &census{hasher: hasher, shift: uint(33 - bits.Len(uint(size))), pairs: make([][2]censusSlot, size)}
	var padded paddedTail
	for _, tail := range sample {
		copy(padded[:], tail)
		for at := range len(tail) - hasher.KeyLen() + 1 {
			c.add(hasher.Sum(padded[at:]))
		}
	}
	return c
}

func totalLen(sample [][]byte) int {
	total := 0
	for _, tail := range sample {
		total += len(tail)
	}
	return total
}

func (c *census) add(hash uint32) {
	pair := &c.pairs[hash>>c.shift]
	slot := &pair[0]
	if slot.check != uint16(hash) && (pair[1].check == uint16(hash) || pair[1].count < slot.count) {
		slot = &pair[1]
	}
	switch {
	case slot.check == uint16(hash):
		slot.count = min(slot.count, 1<<16-2) + 1
	case slot.count > 1:
		slot.count--
	default:
		*slot = censusSlot{check: uint16(hash), count: 1}
	}
}

func (c *census) count(hash uint32) int {
	for _, slot := range &c.pairs[hash>>c.shift] {
		if slot.check == uint16(hash) && slot.count > 0 {
			return int(slot.count)
		}
	}
	return 0
}
