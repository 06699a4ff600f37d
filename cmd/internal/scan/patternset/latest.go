package patternset

import (
	"hash/maphash"
	"math/bits"
)

// latest is a hash table of the last number under each key. A map would take several times the time
// and memory, since it would hold the keys.
type latest struct {
	seed  maphash.Seed
	slots []slot
}

type slot struct {
	tag    uint32 // a part of the hash, or 0 for a free slot
	number uint32
}

// newLatest leaves a third of the slots free, or more.
func newLatest(keys int) latest {
	return latest{maphash.MakeSeed(), make([]slot, 1<<bits.Len(uint(keys+keys/2)))}
}

// swap stores a number, and returns the one that it replaces. hasKey tells whether a number has this key.
func (l latest) swap(key []byte, number uint32, hasKey func(uint32) bool) (earlier uint32, found bool) {
	hash := maphash.Bytes(l.seed, key)
	tag := uint32(hash>>32) | 1
	for ; ; hash++ {
		s := &l.slots[hash&uint64(len(l.slots)-1)]
		found = s.tag == tag && hasKey(s.number)
		if found || s.tag == 0 {
			earlier = s.number
			*s = slot{tag, number}
			return earlier, found
		}
	}
}
