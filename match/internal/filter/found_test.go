package filter

import (
	"testing"

	"github.com/pinspot/pinspot/match/internal/patterns"
)

func TestAFoundHoldsTheLimitsInOrder(t *testing.T) {
	var before Found
	for _, end := range []int{1, 2, MaxBlock} {
		for _, length := range []int{patterns.MaxLen, patterns.MaxLen - 1, 2, 1} {
			for _, id := range []uint32{0, 1, patterns.MaxCount - 1} {
				f := newFound(id, length, 0).later(end)
				if f.ID() != id || f.Len() != length || f.End() != end || f <= before || f >= afterAll {
					t.Errorf("pattern %d of length %d at %d is %x, after %x", id, length, end, f, before)
				}
				before = f
			}
		}
	}
}
