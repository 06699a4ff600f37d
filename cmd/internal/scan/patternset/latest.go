package patternset

import (
	"hash/maphash"
	"math/bits"

	"github.com/pinspot/pinspot/match"
)

// latest is a hash table of the last number under each key. A map would take several times the time
// and memory, since it would hold the keys.
type latest struct {
	seed  maphash.Seed
	slots []slot
}

// A slot has a number in its low bits, and above them a part of the hash. A free one is 0.
type slot uint32

const numberBits slot = match.MaxPatterns - 1

// newLatest leaves a third of the slots free, or more.
func newLatest(keys int) latest {
	return latest{maphash.MakeSeed(), make([]slot, 1<<bits.Len(uint(keys+keys/2)))}
}

// swap stores a number, and returns the one that it replaces. hasKey tells whether a number has this key.
func (l latest) swap(key []byte, number uint32, hasKey func(uint32) bool) (earlier uint32, found bool) {
	hash := maphash.Bytes(l.seed, key)
	tag := slot(hash>>32)&^numberBits | (numberBits + 1)
	for ; ; hash++ {
		s := &l.slots[hash&uint64(len(l.slots)-1)]
		earlier = uint32(*s & numberBits)
		found = *s&^numberBits == tag && hasKey(earlier)
		if found || *s == 0 {
			*s = tag | slot(number)
			return earlier, found
		}
	}
}
