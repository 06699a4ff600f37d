package perf

import (
	"cmp"
	"slices"
	"sort"
)

// Sorter puts the records of several rings in order of time, so that a sample follows the mapping
// of its code even when they came from different CPUs. The zero value is ready to use.
type Sorter struct {
	held []*Record
	size int
}

// Add holds a record back.
func (s *Sorter) Add(r *Record) {
	s.held = append(s.held, r)
	s.size += r.Size()
}

// Size returns roughly how much memory is held.
func (s *Sorter) Size() int { return s.size }

// Release returns the records up to a time.
func (s *Sorter) Release(until uint64) []*Record {
	slices.SortStableFunc(s.held, func(a, b *Record) int { return cmp.Compare(a.Time, b.Time) })
	n := sort.Search(len(s.held), func(i int) bool { return s.held[i].Time > until })
	released := s.held[:n:n]
	s.held = slices.Clone(s.held[n:])
	for _, r := range released {
		s.size -= r.Size()
	}
	return released
}
