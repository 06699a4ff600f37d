package filter

import (
	"bytes"
	"cmp"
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
	return simd.RunLen <= len(p) && len(p) <= tailLen && p[0] == p[1] && bytes.Equal(p[1:], p[:len(p)-1]) &&
		(!set.IgnoresCase(id) || !patterns.IsLetter(p[0]))
}

// runs holds the patterns for which isRun holds, by their byte and in the order of matches.
type runs [256][]Found

func newRuns(set *patterns.Set, ids []uint32) *runs {
	if len(ids) == 0 {
		return nil
	}
	r := new(runs)
	for _, id := range ids {
		b := set.Bytes(id)[0]
		r[b] = append(r[b], Found{ID: id, Len: uint32(set.Len(id))})
	}
	for _, list := range r {
		slices.SortFunc(list, func(a, b Found) int { return cmp.Or(cmp.Compare(b.Len, a.Len), cmp.Compare(a.ID, b.ID)) })
	}
	return r
}

func (r *runs) ids() (ids []uint32) {
	if r != nil {
		for _, f := range slices.Concat(r[:]...) {
			ids = append(ids, f.ID)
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
	for edges := s.marks.List(s.selected[:]); len(edges) > 0; edges = edges[2:] {
		start, length := first+int(edges[0]), int(edges[1]-edges[0])+simd.RunLen-1
		list := r[window[start]]
		if len(list) == 0 || length < int(list[len(list)-1].Len) {
			continue
		}
		if work += stepCost * length * len(list); work > budget {
			return found, budget + 1
		}
		found = slices.Grow(found, length*len(list))
		found = found[:len(found)+fillRun(found[len(found):cap(found)], list, start-margin, length)]
	}
	return found, work
}

// fillRun writes the matches in a run that starts at an offset in the block, and counts them.
func fillRun(out, list []Found, start, length int) (n int) {
	fitting := len(list) // those from here on are no longer than the run so far
	for soFar := max(simd.RunLen, 1-start); soFar <= length; soFar++ {
		for fitting > 0 && int(list[fitting-1].Len) <= soFar {
			fitting--
		}
		for i := fitting; i < len(list); i, n = i+1, n+1 {
			out[n] = Found{ID: list[i].ID, Len: list[i].Len, End: uint32(start + soFar)}
		}
	}
	return n
}

// merge moves the ordered matches of b in among those of a.
func merge(a, b []Found) []Found {
	i, j := len(a), len(b)
	for a = append(a, b...); j > 0; j-- {
		for last := b[j-1]; i > 0 && last.precedes(a[i-1]); i-- {
			a[i+j-1] = a[i-1]
		}
		a[i+j-1] = b[j-1]
	}
	return a
}
