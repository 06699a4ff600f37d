package match

import (
	"slices"

	"github.com/pinspot/pinspot/match/internal/automaton"
	"github.com/pinspot/pinspot/match/internal/filter"
	"github.com/pinspot/pinspot/match/internal/patterns"
)

// An outbox gathers matches for the handler, and says where in the caller's terms they lie.
type outbox struct {
	pending [256]Match
	count   int
	longest int // pattern

	buffer int   // the index of the buffer in hand, or of the first in the pack
	base   int64 // the offset of the text in its stream
	seams  []int // for a pack, where each buffer starts and where the last one ends
	seam   int   // the index in seams of the buffer that the last match ended in
}

func (o *outbox) reset(longest int) {
	o.count, o.longest, o.buffer, o.base, o.seams = 0, longest, 0, 0, o.seams[:0]
}

// add takes a match by its place in the text, and reports whether it is time to flush.
func (o *outbox) add(id uint32, end, length int) (full bool) {
	last := o.base + int64(end)
	o.pending[uint8(o.count)] = Match{Pattern: int(id), Buffer: o.buffer, Start: last - int64(length), End: last}
	o.count++
	return o.count == len(o.pending)
}

// addFound takes as many matches of the block at from as there is room for, and returns the others.
func (o *outbox) addFound(found []filter.Found, from int) (rest []filter.Found) {
	room := o.pending[o.count:]
	room = room[:min(len(room), len(found))]
	base, buffer := o.base+int64(from), o.buffer
	for i, f := range found[:len(room)] {
		end := base + int64(f.End())
		room[i] = Match{Pattern: int(f.ID()), Buffer: buffer, Start: end - int64(f.Len()), End: end}
	}
	o.count += len(room)
	return found[len(room):]
}

// addHits does the same for the automaton's hits, and shortens a chain of which it takes a part.
func (o *outbox) addHits(hits []automaton.Hit, chain []uint32, set *patterns.Set, from int) (rest []automaton.Hit) {
	base, buffer, count := o.base+int64(from), o.buffer, o.count
	for i, hit := range hits {
		end := base + int64(hit.End)
		for id := hit.First; id != automaton.None; id = chain[id] {
			if uint(count) >= uint(len(o.pending)) {
				o.count, hits[i].First = count, id
				return hits[i:]
			}
			o.pending[count] = Match{Pattern: int(id), Buffer: buffer, Start: end - int64(set.Len(id)), End: end}
			count++
		}
	}
	o.count = count
	return nil
}

func (o *outbox) flush(handle Handler) (more bool) {
	matches := o.pending[:o.count]
	o.count = 0
	if len(o.seams) > 0 {
		matches = o.unpack(matches)
	}
	// Only a forged automaton, which Read cannot rule out cheaply, finds a match before the text.
	if len(matches) > 0 && matches[0].End < int64(o.longest) {
		matches = slices.DeleteFunc(matches, func(m Match) bool { return m.Start < 0 })
	}
	return len(matches) == 0 || handle(matches)
}

// unpack moves matches from the pack to their buffers, and drops those that cross a seam.
func (o *outbox) unpack(matches []Match) []Match {
	kept := matches[:0]
	for _, m := range matches {
		for m.End > int64(o.seams[o.seam+1]) {
			o.seam++
		}
		if start := int64(o.seams[o.seam]); m.Start >= start {
			kept = append(kept, Match{Pattern: m.Pattern, Buffer: m.Buffer + o.seam, Start: m.Start - start, End: m.End - start})
		}
	}
	return kept
}
