// Package tables builds what the kernels read: the keys, the filter and the automaton. It knows
// their layout, and nothing of the driver.
package tables

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/patterns"
)

// Keys are the patterns as a card knows them: by their last [kernels.KeyLength] bytes at most.
// That bounds the overlap between chunks and the work of one comparison.
type Keys struct {
	set     *patterns.Set // in lower case where case is ignored
	Lengths []uint32      // of the whole patterns
	index   []uint32      // where each key begins in Words
	words   int
}

// NewKeys cuts a matcher's patterns to keys.
func NewKeys(m *match.Matcher) *Keys {
	k := &Keys{Lengths: make([]uint32, m.Len()), index: make([]uint32, m.Len())}
	total := 0
	for id := range m.Len() {
		length := len(m.Pattern(id).Bytes)
		keyLength := min(length, kernels.KeyLength)
		k.Lengths[id], k.index[id] = uint32(length), uint32(k.words)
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

// Words lays the keys out for the card.
func (k *Keys) Words() []uint64 {
	words := make([]uint64, 0, k.words)
	for id, length := range k.Lengths {
		if k.set.IgnoresCase(uint32(id)) {
			length |= kernels.IgnoreCase
		}
		words = append(words, uint64(length)<<32|uint64(id))
		for key := k.set.Bytes(uint32(id)); len(key) > 0; key = key[min(8, len(key)):] {
			words = append(words, firstWord(key))
		}
	}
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
