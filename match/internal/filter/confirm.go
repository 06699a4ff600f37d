package filter

import "slices"

// A suspect is a pattern that may end at an offset from the start of the block.
type suspect struct {
	id  uint32
	end int32
}

// A Found is a match in a block.
type Found struct {
	ID  uint32
	Len uint32
	End uint32 // from the start of the block
}

// precedes gives the order of matches.
func (f Found) precedes(other Found) bool {
	return f.End < other.End || f.End == other.End && (f.Len > other.Len || f.Len == other.Len && f.ID < other.ID)
}

// A link is a match in the list of those that end at one place.
type link struct {
	id, length uint32
	next       uint32 // an index in Scratch.links, where 0 ends the list
}

// confirm files each suspect that matches the text in the list for its end, longest first. That
// sorts the matches with next to no comparisons.
func (f *Filter) confirm(text []byte, from, to, budget int, s *Scratch) (work int) {
	set, links := f.set, slices.Grow(s.links[:0], 1+len(s.suspects))[:1]
	s.marks.Reset(to - from + 1)
	for _, suspect := range s.suspects {
		id, end := suspect.id, int(suspect.end)
		if end <= 0 || end > to-from {
			continue
		}
		length := uint32(set.Len(id))
		if work += confirmCost + int(length/2); work > budget {
			break
		}
		if !set.IsSuffix(id, text[:from+end]) {
			continue
		}

		place := &s.firstLink[end]
		if !s.marks.IsMarked(end) {
			s.marks.Mark(end, true)
			*place = 0
		}
		for l := &links[*place]; l.length > length || l.length == length && l.id < id; l = &links[*place] {
			place = &l.next
			work += stepCost
		}
		links = append(links, link{id, length, *place})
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
			found = append(found, Found{ID: links[at].id, Len: links[at].length, End: end})
		}
	}
	s.found = found
	return found
}
