// Package patterns holds a matcher's patterns compactly, and says what it means for one to match.
package patterns

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/match/internal/hugepage"
)

// The limits of a Set. Engines pack ids and lengths into words on the strength of them.
const (
	MaxCount    = 1 << 24
	MaxLen      = 1 << 24
	MaxTotalLen = 1<<31 - 1<<10
)

// padding before the first pattern lets any pattern be read backward in whole words.
const padding = 8

// A Set is a list of non-empty patterns, numbered from 0. Once filled it does not change.
type Set struct {
	data     []byte
	bounds   []uint32 // pattern id is data[bounds[id]:bounds[id+1]]
	caseless []uint64 // a bit for each pattern
	maxLen   int
	anyFolds bool
}

// NewSet returns an empty set with room for count patterns of totalLen bytes in all.
func NewSet(count, totalLen int) *Set {
	s := &Set{
		data:     hugepage.Make[byte](padding + totalLen)[:padding],
		bounds:   hugepage.Make[uint32](count + 1)[:1],
		caseless: make([]uint64, (count+63)/64),
	}
	s.bounds[0] = padding
	return s
}

// Add appends a copy of pattern.
func (s *Set) Add(pattern []byte, ignoreCase bool) {
	if id := s.Count(); ignoreCase {
		s.caseless[id/64] |= 1 << (id % 64)
		s.anyFolds = true
	}
	s.data = append(s.data, pattern...)
	s.bounds = append(s.bounds, uint32(len(s.data)))
	s.maxLen = max(s.maxLen, len(pattern))
}

// Count returns the number of patterns.
func (s *Set) Count() int { return len(s.bounds) - 1 }

// IDs returns a new list of all ids, in order.
func (s *Set) IDs() []uint32 {
	ids := make([]uint32, s.Count())
	for id := range ids {
		ids[id] = uint32(id)
	}
	return ids
}

// Bytes returns a pattern. The caller must not change it.
func (s *Set) Bytes(id uint32) []byte {
	from, to := s.bounds[id], s.bounds[id+1]
	return s.data[from:to:to]
}

// Len returns the length of a pattern.
func (s *Set) Len(id uint32) int { return int(s.bounds[id+1] - s.bounds[id]) }

// IgnoresCase reports whether the ASCII letters of a pattern match in either case.
func (s *Set) IgnoresCase(id uint32) bool { return s.caseless[id/64]>>(id%64)&1 != 0 }

// AnyIgnoresCase reports whether some pattern ignores case.
func (s *Set) AnyIgnoresCase() bool { return s.anyFolds }

// MaxLen returns the length of the longest pattern.
func (s *Set) MaxLen() int { return s.maxLen }

// TotalLen returns the sum of the patterns' lengths.
func (s *Set) TotalLen() int { return len(s.data) - padding }

// Size returns the bytes of memory that the set holds.
func (s *Set) Size() int { return len(s.data) + 4*len(s.bounds) + 8*len(s.caseless) }

// Precedes gives the order of matches that end together: the longer first, then the lower id.
func (s *Set) Precedes(a, b uint32) bool {
	return s.Len(a) > s.Len(b) || s.Len(a) == s.Len(b) && a < b
}

// IsSuffix reports whether text ends with a pattern.
func (s *Set) IsSuffix(id uint32, text []byte) bool {
	end := int(s.bounds[id+1])
	left := end - int(s.bounds[id])
	if len(text) < left+padding {
		return s.isSuffixByBytes(id, text)
	}
	caseBits := -(s.caseless[id/64] >> (id % 64) & 1) & (0x20 * everyByte)
	for at := len(text); ; at, end, left = at-8, end-8, left-8 {
		want := binary.LittleEndian.Uint64(s.data[end-8 : end])
		differ := (binary.LittleEndian.Uint64(text[at-8:at]) ^ want) &^ (letters(want) >> 2 & caseBits)
		if left <= 8 {
			return differ>>(uint(64-8*left)%64) == 0
		}
		if differ != 0 {
			return false
		}
	}
}

func (s *Set) isSuffixByBytes(id uint32, text []byte) bool {
	pattern, folds := s.Bytes(id), s.IgnoresCase(id)
	if len(text) < len(pattern) {
		return false
	}
	for i, b := range text[len(text)-len(pattern):] {
		if b != pattern[i] && (!folds || Lower(b) != Lower(pattern[i])) {
			return false
		}
	}
	return true
}

const everyByte = 0x0101010101010101

// letters sets the top bit of exactly those bytes of word that are ASCII letters.
func letters(word uint64) uint64 {
	low := word&(0x7f*everyByte) | 0x20*everyByte
	return (low + (0x80-'a')*everyByte) &^ (low + (0x7f-'z')*everyByte) &^ word
}

// IsLetter reports whether b is an ASCII letter.
func IsLetter(b byte) bool { return b|0x20-'a' <= 'z'-'a' }

// Lower returns the lower case of an ASCII letter, and any other byte as it is.
func Lower(b byte) byte {
	if IsLetter(b) {
		return b | 0x20
	}
	return b
}
