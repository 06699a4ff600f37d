package backend

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/match"
)

const (
	// maxSorted is the most matches of a call that are put in order. With more, the CPU finds them in
	// less time than sorting takes, and in bounded memory.
	maxSorted = 128 << 10
	// denseCalls are taken to follow one with more than that.
	denseCalls = 64
)

// ScanInOrder delivers the matches as [match.Matcher.Scan] does.
func (s *Scanner) ScanInOrder(text []byte, handle match.Handler) error {
	if !s.backend.mayUse {
		s.matcher.Scan(text, handle)
		return nil
	}
	buffers := [][]byte{text}
	onGPU := s.choose(buffers)
	if onGPU == nil || s.gpuRests.Load() > 0 && s.gpuRests.Add(-1) >= 0 {
		s.scanOnCPU(buffers, 1, handle)
		return nil
	}
	o, ok := s.sorters.Get().(*sorter)
	if !ok {
		o = new(sorter)
	}
	defer s.sorters.Put(o)
	o.gathered = o.gathered[:0]
	if err := onGPU.Scan(buffers, 1, o.gather); err != nil {
		return err
	}
	switch {
	case len(o.gathered) > maxSorted:
		s.gpuRests.Store(denseCalls)
		s.scanOnCPU(buffers, 1, handle)
	case len(o.gathered) > 0:
		handle(o.sort(len(text)))
	}
	return nil
}

// A sorter is the memory in which one call's matches are put in order.
type sorter struct {
	gathered, sorted []match.Match
	bounds           []int32
}

func (o *sorter) gather(matches []match.Match) bool {
	o.gathered = append(o.gathered, matches...)
	return len(o.gathered) <= maxSorted
}

// sort deals the matches in a text of size bytes into about as many stretches of it, which leaves
// few to compare.
func (o *sorter) sort(size int) []match.Match {
	shift := max(0, bits.Len(uint(size/len(o.gathered)))-1)
	o.sorted = slices.Grow(o.sorted[:0], len(o.gathered))[:len(o.gathered)]
	o.bounds = append(o.bounds[:0], make([]int32, size>>shift+2)...)
	for i := range o.gathered {
		o.bounds[o.gathered[i].End>>shift+1]++
	}
	for i := 1; i < len(o.bounds); i++ {
		o.bounds[i] += o.bounds[i-1]
	}
	for _, m := range o.gathered {
		bound := &o.bounds[m.End>>shift]
		o.sorted[*bound] = m
		*bound++
	}
	from := int32(0)
	for _, to := range o.bounds {
		if to-from > 1 {
			slices.SortFunc(o.sorted[from:to], compareMatches)
		}
		from = to
	}
	return o.sorted
}

func compareMatches(a, b match.Match) int {
	if a.End != b.End {
		return cmp.Compare(a.End, b.End)
	}
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Pattern, b.Pattern))
}
