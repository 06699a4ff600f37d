package filter

import "slices"

// A suspect is a pattern that may end at an offset from the start of the block.
type suspect struct {
	id  uint32
	end int32
}

// confirm returns the suspects that match the text, in order.
func (f *Filter) confirm(text []byte, from, to, budget int, s *Scratch) (found []Found, work int) {
	set := f.set
	found = slices.Grow(s.found[:0], len(s.suspects))
	s.found = found
	for _, suspect := range s.suspects {
		id, end := suspect.id, int(suspect.end)
		if end <= 0 || end > to-from {
			continue
		}
		length := set.Len(id)
		work += confirmCost + length/2
		if work > budget {
			return nil, work
		}
		if set.IsSuffix(id, text[:from+end]) {
			found = append(found, newFound(id, length, end))
		}
	}
	s.spare = slices.Grow(s.spare[:0], len(found))
	sortFound(found, s.spare[:len(found)])
	return found, work
}
