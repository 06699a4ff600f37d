package object

import (
	"cmp"
	"slices"
	"sort"
)

// A span attaches a value to a range. Lists of spans are sorted by start.
type span[T any] struct {
	Range
	value T
}

func sortSpans[T any](spans []span[T]) {
	slices.SortStableFunc(spans, func(a, b span[T]) int { return cmp.Compare(a.Start, b.Start) })
}

func spanAt[T any](spans []span[T], addr uint64) (span[T], bool) {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].Start > addr }) - 1
	if i < 0 || !spans[i].Contains(addr) {
		return span[T]{}, false
	}
	return spans[i], true
}

func lookUp[T any](spans []span[T], addr uint64) (value T, ok bool) {
	found, ok := spanAt(spans, addr)
	return found.value, ok
}
