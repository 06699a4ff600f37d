package filter

import "slices"

// A suspect is a pattern that may end at an offset from the start of the block.
type suspect struct {
	id  uint32
	end int32
}

// A link is a match in the list of those that end at one place.
type link struct {
	found Found
	next  uint32 // an index in Scratch.links, where 0 ends the list
}

// confirm files each suspect that matches the text in the list for its end, longest first. That
// sorts the matches with next to no comparisons.
func (f *Filter) confirm(text []byte, from, to, budget int, s *Scratch) (work int) {
	set, links := f.set, append(slices.Grow(s.links[:0], 1+len(s.suspects)), link{found: afterAll})
	s.marks.Reset(to - from + 1)
	for _, suspect := range s.suspects {
		id, end := suspect.id, int(suspect.end)
		if end <= 0 || end > to-from {
			continue
		}
		length := set.Len(id)
		if work += confirmCost + length/2; work > budget {
			break
		}
		if !set.IsSuffix(id, text[:from+end]) {
			continue
		}

		found, place := newFound(id, length, end), &s.firstLink[end]
		if !s.marks.IsMarked(end) {
			s.marks.Mark(end, true)
			*place = 0
		}
		for l := &links[*place]; l.found < found; l = &links[*place] {
			place = &l.next
			work += stepCost
		}
		links = append(links, link{found, *place})
		*place = uint32(len(links) - 1)
	}
	s.links = links
	return work
}

// inOrder returns the matches that confirm has filed.
func (s *Scratch) inOrder() []Found {
	links := s.links
	found := slices.Grow(s.found[:0], len(links))
	for _, end := range s.marks.List(s.indexes[:]) {
		for at := s.firstLink[end]; at != 0; at = links[at].next {
			found = append(found, links[at].found)
		}
	}
	s.found = found
	return found
}
