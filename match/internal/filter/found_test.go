package filter

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/match/internal/patterns"
)

func TestAFoundHoldsTheLimitsInOrder(t *testing.T) {
	var before Found
	for _, end := range []int{1, 2, MaxBlock} {
		for _, length := range []int{patterns.MaxLen, patterns.MaxLen - 1, 2, 1} {
			for _, id := range []uint32{0, 1, patterns.MaxCount - 1} {
				f := newFound(id, length, 0).later(end)
				if f.ID() != id || f.Len() != length || f.End() != end || f <= before {
					t.Errorf("pattern %d of length %d at %d is %x, after %x", id, length, end, f, before)
				}
				before = f
			}
		}
	}
}

func TestSortingAndMergingAgreeWithAPlainSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		ends := 1 + r.IntN(MaxBlock)>>r.IntN(16)
		found := make([]Found, r.IntN(20*fewFound)>>r.IntN(6))
		for i := range found {
			found[i] = newFound(uint32(i), 1+r.IntN(5), MaxBlock-r.IntN(ends))
		}
		want := slices.Sorted(slices.Values(found))
		cut := r.IntN(len(found) + 1)
		a, b := slices.Clone(found[:cut]), slices.Clone(found[cut:])
		sortFound(a, make([]Found, len(a)))
		sortFound(b, make([]Found, len(b)))
		if got := merge(a, b); !slices.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
	}
}
