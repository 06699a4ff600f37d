package filter

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"github.com/pinspot/pinspot/match/internal/patterns"
	"github.com/pinspot/pinspot/match/internal/simd"
	"github.com/pinspot/pinspot/match/internal/wire"
)

// pairedFilter returns a filter with pairs, and a text that holds each pattern once at each parity.
func pairedFilter(t *testing.T) (f *Filter, text []byte) {
	t.Helper()
	t.Cleanup(simd.AssumeAVX2Costs())
	set := patterns.NewSet(100, 0)
	for i := range 100 {
		pattern := fmt.Appendf(nil, "%.*s<%02d>", i%5, "abcd", i)
		set.Add(pattern, i%2 == 0)
		text = fmt.Appendf(text, "%-9s%-9s", pattern, pattern)
	}
	tiers := []tierPlan{{keyLen: simd.PairKeyLen, ids: set.IDs()}}
	plan := Plan{set: set, passes: []passPlan{{selector: byStride, stride: 1, tiers: tiers}}}
	return plan.Build(), text
}

func reopened(t *testing.T, f *Filter) *Filter {
	t.Helper()
	var file bytes.Buffer
	f.Save(wire.NewWriter(&file))
	r := wire.NewReader(&file, int64(file.Len()))
	opened := Load(r, f.set)
	if r.Err() != nil || !opened.HasPairs() {
		t.Fatalf("error %v, or no pairs", r.Err())
	}
	return opened
}

func TestPairsAreDerivedFromSavedTables(t *testing.T) {
	f, text := pairedFilter(t)
	found, _, _ := reopened(t, f).Scan(text, 0, len(text), math.MaxInt, new(Scratch))
	if len(found) != 2*f.set.Count() {
		t.Errorf("%d matches of %d patterns", len(found), f.set.Count())
	}
}

func TestAForgedKeyOutsideItsPatternCostsOnlyThatPattern(t *testing.T) {
	for _, toEnd := range []uint64{0, tailLen} {
		f, text := pairedFilter(t)
		forged := &f.passes[0].tiers[0].entries[1]
		*forged = *forged<<8>>8 | toEnd<<56
		found, _, _ := reopened(t, f).Scan(text, 0, len(text), math.MaxInt, new(Scratch))
		if len(found) != 2*(f.set.Count()-1) {
			t.Errorf("%d matches of %d patterns", len(found), f.set.Count())
		}
	}
}
