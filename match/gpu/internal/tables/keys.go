package tables

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/hugepage"
	"github.com/pinspot/pinspot/match/internal/patterns"
)

// A keySet is the patterns as a card knows them: by their last [kernels.KeyLength] bytes at most.
// That bounds the overlap between chunks and the work of one comparison.
type keySet struct {
	set     *patterns.Set // in lower case where case is ignored
	lengths []uint32      // of the whole patterns
	index   []uint32      // where each key begins on the card
	words   int
}

// newKeys cuts a matcher's patterns to keys.
func newKeys(m *match.Matcher) *keySet {
	k := &keySet{lengths: make([]uint32, m.Len()), index: make([]uint32, m.Len())}
	total := 0
	for id := range m.Len() {
		length := len(m.Pattern(id).Bytes)
		keyLength := min(length, kernels.KeyLength)
		k.lengths[id], k.index[id] = uint32(length), uint32(k.words)
		k.words += 1 + (keyLength+7)/8
		total += keyLength
	}
	k.set = patterns.NewSet(m.Len(), total)
	var key []byte
	for id := range m.Len() {
		p := m.Pattern(id)
		key = append(key[:0], p.Bytes[max(0, len(p.Bytes)-kernels.KeyLength):]...)
		if p.IgnoreCase {
			for i, b := range key {
				key[i] = patterns.Lower(b)
			}
		}
		k.set.Add(key, p.IgnoreCase)
	}
	return k
}

// layOut returns the keys as the card reads them.
func (k *keySet) layOut() []uint64 {
	words := hugepage.Make[uint64](k.words)
	inShares(len(k.lengths), func(from, to int) {
		for id := uint32(from); id < uint32(to); id++ {
			length, place := k.lengths[id], words[k.index[id]:]
			if k.set.IgnoresCase(id) {
				length |= kernels.IgnoreCase
			}
			place[0] = uint64(length)<<32 | uint64(id)
			for key, at := k.set.Bytes(id), 0; at < len(key); at += 8 {
				place[1+at/8] = firstWord(key[at:])
			}
		}
	})
	return words
}

// firstWord returns up to eight bytes, padded with zeros.
func firstWord(data []byte) uint64 {
	if len(data) >= 8 {
		return binary.LittleEndian.Uint64(data)
	}
	var word uint64
	for i, b := range data {
		word |= uint64(b) << (8 * i)
	}
	return word
}
