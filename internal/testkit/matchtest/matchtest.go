// Package matchtest defines what every engine must find: a naive search, a table of cases, and
// seeded random cases.
package matchtest

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"testing"

	"github.com/pinspot/pinspot/match"
)

// A Case is some patterns and a text.
type Case struct {
	Name     string
	Patterns []match.Pattern
	Text     []byte
}

// Naive returns the matches in the order of ScanBatch, by trying every pattern at every offset.
func Naive(patterns []match.Pattern, buffers ...[]byte) []match.Match {
	var matches []match.Match
	for index, buffer := range buffers {
		lowered := lower(buffer)
		for id, p := range patterns {
			text, want := buffer, p.Bytes
			if p.IgnoreCase {
				text, want = lowered, lower(want)
			}
			for _, start := range occurrences(text, want) {
				matches = append(matches, match.Match{Pattern: id, Buffer: index, Start: int64(start), End: int64(start + len(want))})
			}
		}
	}
	Sort(matches)
	return matches
}

func occurrences(text, want []byte) (starts []int) {
	for at := 0; ; at++ {
		skip := bytes.Index(text[at:], want)
		if skip < 0 {
			return starts
		}
		at += skip
		starts = append(starts, at)
	}
}

func lower(text []byte) []byte {
	lowered := slices.Clone(text)
	for i, b := range lowered {
		if 'A' <= b && b <= 'Z' {
			lowered[i] = b + ('a' - 'A')
		}
	}
	return lowered
}

// Sort puts matches in the order of ScanBatch.
func Sort(matches []match.Match) {
	slices.SortFunc(matches, func(a, b match.Match) int {
		return cmp.Or(cmp.Compare(a.Buffer, b.Buffer), cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Pattern, b.Pattern))
	})
}

// A Collector keeps the matches that it is handed, from any goroutines.
type Collector struct {
	mu      sync.Mutex
	Matches []match.Match
}

// Handle is a match.Handler.
func (c *Collector) Handle(matches []match.Match) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Matches = append(c.Matches, matches...)
	return true
}

// Sorted returns the matches in the order of ScanBatch.
func (c *Collector) Sorted() []match.Match {
	Sort(c.Matches)
	return c.Matches
}

// Equal ends the test at the first difference.
func Equal(t testing.TB, what string, got, want []match.Match) {
	t.Helper()
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	if same < max(len(got), len(want)) {
		t.Fatalf("%s: %d matches, want %d; from number %d on got %v, want %v", what, len(got), len(want),
			same, got[same:min(same+3, len(got))], want[same:min(same+3, len(want))])
	}
}
