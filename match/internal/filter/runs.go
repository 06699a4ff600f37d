package filter

import (
	"slices"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// A pattern that repeats one byte, such as zero padding or a NOP sled, matches all along a run of
// that byte. The length of the run says which such patterns match, so they need no key and no
// comparison, and the runs in the text raise no suspects.

// isRun reports whether a pattern matches just the runs of one byte, and is within the margins.
func isRun(set *patterns.Set, id uint32) bool {
	p := set.Bytes(id)
	return simd.RunLen <= len(p) && len(p) <= tailLen && repeatsOneByte(p) &&
		(!set.IgnoresCase(id) || !patterns.IsLetter(p[0]))
}

// runs holds the patterns for which isRun holds, by their byte.
type runs [256]*runsOfByte

type runsOfByte struct {
	patterns []Found // in the order of matches

	// Most runs are short, so their matches are worked out beforehand: in a run of n bytes at the
	// start of a block, they are the first counts[n] of early.
	early  [64]Found
	counts []uint8
}

// noRuns spares find a branch.
var noRuns = runsOfByte{counts: make([]uint8, tailLen)}

func newRuns(set *patterns.Set, ids []uint32) *runs {
	if len(ids) == 0 {
		return nil
	}
	var lists [256][]Found
	for _, id := range ids {
		b := set.Bytes(id)[0]
		lists[b] = append(lists[b], newFound(id, set.Len(id), 0))
	}
	r := new(runs)
	for b, list := range lists {
		if r[b] = &noRuns; len(list) > 0 {
			r[b] = newRunsOfByte(list)
		}
	}
	return r
}

func newRunsOfByte(list []Found) *runsOfByte {
	slices.Sort(list)
	r := &runsOfByte{patterns: list}
	for length := 0; ; length++ {
		found := r.appendMatches(nil, 0, length)
		if len(found) > len(r.early) {
			return r
		}
		r.counts = append(r.counts, uint8(copy(r.early[:], found)))
	}
}

func (r *runs) ids() (ids []uint32) {
	if r != nil {
		for _, ofByte := range r {
			for _, f := range ofByte.patterns {
				ids = append(ids, f.ID())
			}
		}
	}
	return ids
}

// find returns, in order, the matches that end in the block of a window whose text lies from first
// up to end.
func (r *runs) find(window []byte, first, end, budget int, s *Scratch) (found []Found, work int) {
	s.marks.MarkRuns(window[first:], max(0, end-first-simd.RunLen+1))
	s.marks.KeepEdges()
	found = s.inRuns[:0]
	for edges := s.marks.List(s.selected[:]); len(edges) > 1; edges = edges[2:] {
		start, length := first-margin+int(edges[0]), int(edges[1]-edges[0])+simd.RunLen-1
		ofByte := r[window[margin+start]]
		if start >= 0 && length < len(ofByte.counts) {
			found = ofByte.appendEarly(found, start, length)
			continue
		}
		if stepCost*(len(found)+length*len(ofByte.patterns)) > budget {
			return found, budget + 1
		}
		found = ofByte.appendMatches(found, start, length)
	}
	return found, stepCost * len(found)
}

// appendMatches appends the matches in a run that starts at an offset in the block.
func (r *runsOfByte) appendMatches(found []Found, start, length int) []Found {
	list := r.patterns
	fitting := len(list) // those from here on are no longer than the run so far
	for soFar := max(simd.RunLen, 1-start); soFar <= length; soFar++ {
		for fitting > 0 && list[fitting-1].Len() <= soFar {
			fitting--
		}
		for _, f := range list[fitting:] {
			found = append(found, f.later(start+soFar))
		}
		if fitting == 0 {
			return repeatLast(found, len(list), length-soFar)
		}
	}
	return found
}

// repeatLast appends the last count matches again and again, each time a byte later.
//
//go:noinline
func repeatLast(found []Found, count, times int) []Found {
	first := len(found) - count
	found = slices.Grow(found, count*times)[:len(found)+count*times]
	earlier, out := found[first:], found[first+count:]
	for i, f := range earlier[:len(out)] {
		out[i] = f.later(1)
	}
	return found
}

// appendEarly is appendMatches for a short run inside the block. It writes eight at a time, wanted
// or not, so that the usual run takes one round.
func (r *runsOfByte) appendEarly(found []Found, start, length int) []Found {
	found, count := slices.Grow(found, len(r.early)), int(r.counts[length])
	out := found[len(found) : len(found)+len(r.early)]
	for i := 0; ; i += 8 {
		to, from := (*[8]Found)(out[i:]), (*[8]Found)(r.early[i:])
		to[0], to[1], to[2], to[3] = from[0].later(start), from[1].later(start), from[2].later(start), from[3].later(start)
		to[4], to[5], to[6], to[7] = from[4].later(start), from[5].later(start), from[6].later(start), from[7].later(start)
		if i+8 >= count {
			return found[:len(found)+count]
		}
	}
}
