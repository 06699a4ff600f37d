package filter

import (
	"slices"

	"github.com/pinspot/pinspot/match/internal/patterns"
)

// A Found is a match in a block, packed so that matches sort as numbers: by end, then the longer
// first, then by id.
type Found uint64

func newFound(end, length int, id uint32) Found {
	return Found(end)<<48 | Found(patterns.MaxLen-length)<<24 | Found(id)
}

// End returns where the match ends, counted from the start of the block.
func (f Found) End() int { return int(f >> 48) }

// Len returns the length of the pattern.
func (f Found) Len() int { return patterns.MaxLen - int(f>>24%patterns.MaxLen) }

// ID returns the id of the pattern.
func (f Found) ID() uint32 { return uint32(f % patterns.MaxCount) }

// confirm keeps the suspects that end in the block and match the text.
func (f *Filter) confirm(text []byte, from, to, budget int, s *Scratch) (work int) {
	found := slices.Grow(s.found[:0], len(s.suspects))
	for _, suspect := range s.suspects {
		id, end := suspect.id(), suspect.end()-margin
		if end <= 0 || end > to-from {
			continue
		}
		length := f.set.Len(id)
		if work += confirmCost + length/2; work > budget {
			break
		}
		if f.set.IsSuffix(id, text[:from+end]) {
			found = append(found, newFound(end, length, id))
		}
	}
	s.found = found
	return work
}

// sorted sorts the matches. With many, a radix sort on the end leaves only ties to be compared.
func (s *Scratch) sorted() []Found {
	found := s.found
	if len(found) < 48 {
		slices.Sort(found)
		return found
	}
	s.spare = slices.Grow(s.spare[:0], len(found))[:len(found)]
	sortByByte(s.spare, found, 48)
	sortByByte(found, s.spare, 56)
	for i := 1; i < len(found); i++ {
		if found[i] < found[i-1] {
			i = sortTie(found, i)
		}
	}
	return found
}

func sortByByte(dst, src []Found, shift uint) {
	var next [256]uint32
	for _, f := range src {
		next[uint8(f>>(shift%64))]++
	}
	start := uint32(0)
	for digit, count := range next {
		next[digit] = start
		start += count
	}
	for _, f := range src {
		slot := &next[uint8(f>>(shift%64))]
		dst[*slot] = f
		*slot++
	}
}

// sortTie sorts the matches that end where found[i] does, and returns the index of the last.
func sortTie(found []Found, i int) int {
	first, last := i, i
	for first > 0 && found[first-1].End() == found[i].End() {
		first--
	}
	for last+1 < len(found) && found[last+1].End() == found[i].End() {
		last++
	}
	slices.Sort(found[first : last+1])
	return last
}
