package tables

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
	"github.com/pinspot/pinspot/match/internal/hugepage"
	"github.com/pinspot/pinspot/match/internal/patterns"
)

// A keySet is the patterns as a card knows them: by [kernels.KeyLength] of their bytes at most.
// That bounds the overlap between chunks and the work of one comparison.
type keySet struct {
	set     *patterns.Set // in lower case where case is ignored
	lengths []uint32      // of the whole patterns
	tails   map[int]int   // the bytes that follow the key, for the few patterns that have any
	index   []uint32      // where each key begins on the card
	words   int
}

// newKeys cuts a matcher's patterns to keys.
func newKeys(m *match.Matcher) *keySet {
	k := &keySet{lengths: make([]uint32, m.Len()), tails: map[int]int{}, index: make([]uint32, m.Len())}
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
		end := keyEnd(p.Bytes)
		if end < len(p.Bytes) {
			k.tails[id] = len(p.Bytes) - end
		}
		key = append(key[:0], p.Bytes[max(0, end-kernels.KeyLength):end]...)
		if p.IgnoreCase {
			for i, b := range key {
				key[i] = patterns.Lower(b)
			}
		}
		k.set.Add(key, p.IgnoreCase)
	}
	return k
}

// enoughVariety is more different bytes than padding has, even if it repeats a word.
const enoughVariety = 8

// keyEnd returns where a pattern's key ends: with the pattern, unless that ends in padding, which
// would match all over a text. The key is then the last piece with enough different bytes, or
// failing that with the most.
func keyEnd(pattern []byte) int {
	if len(pattern) <= kernels.KeyLength {
		return len(pattern)
	}
	var counts [256]uint8 // of the bytes from start to end
	best, bestVariety, variety := 0, 0, 0
	for start := len(pattern) - 1; start >= 0 && bestVariety < enoughVariety; start-- {
		end := min(start+kernels.KeyLength, len(pattern))
		if counts[pattern[start]] == 0 {
			variety++
		}
		counts[pattern[start]]++
		if end < len(pattern) {
			counts[pattern[end]]--
			if counts[pattern[end]] == 0 {
				variety--
			}
		}
		if variety > bestVariety {
			best, bestVariety = end, variety
		}
	}
	return best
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
