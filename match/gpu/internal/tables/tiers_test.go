package tables

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
)

func filterOf(t *testing.T, patterns []match.Pattern) *Filter {
	t.Helper()
	m, err := match.Compile(patterns)
	if err != nil {
		t.Fatal(err)
	}
	return New(m).Filter
}

// TestOnlyMisfitsCostProbes holds the strides wide for every key that can do with them.
func TestOnlyMisfitsCostProbes(t *testing.T) {
	const varied = "Sphinx of black quartz"
	zeros := strings.Repeat("\x00", 20)
	for _, c := range []struct {
		name, pattern string
		tiers         []string
	}{
		{"UTF-16", "c\x00m\x00d\x00.\x00e\x00x\x00e\x00", []string{"[0 1] at stride 4"}},
		{"a word in padding", zeros + "word" + zeros, []string{"[0 1] at stride 4"}},
		{"a byte in padding", zeros + "w" + zeros, []string{"[0 1] at stride 4"}},
		{"only padding", zeros, []string{"[0 1] at stride 4"}},
		{"a byte after padding", zeros + "w", []string{"[1] at stride 1", "[0] at stride 4"}},
		{"a byte before padding", "w" + zeros, []string{"[1] at stride 1", "[0] at stride 4"}},
	} {
		var tiers []string
		for _, tier := range filterOf(t, matchtest.Exact(varied, c.pattern)).Tiers {
			tiers = append(tiers, fmt.Sprint(tier.ids, " at stride ", tier.Stride))
		}
		if !slices.Equal(tiers, c.tiers) {
			t.Errorf("%s: the tiers are %q, want %q", c.name, tiers, c.tiers)
		}
	}
}

func TestTiersHashZerosApart(t *testing.T) {
	tiers := filterOf(t, matchtest.Exact("ab", "abcd", "abcdefghi", "abcdefghijklmnop")).Tiers
	hashes := map[uint32]bool{}
	for _, tier := range tiers {
		hashes[tier.hash(make([]byte, maxGramLength))] = true
	}
	if len(hashes) != len(tierFloors) {
		t.Errorf("%d tiers give %d hashes", len(tiers), len(hashes))
	}
}

func TestFoldMergesCasesAndKeepsNumbersApart(t *testing.T) {
	for b := byte('A'); b <= 'Z'; b++ {
		if lower := b + 'a' - 'A'; foldCase.ofByte(b) != foldCase.ofByte(lower) {
			t.Errorf("%c and %c fold apart", b, lower)
		}
	}
	for b := range byte('@') {
		if folded := foldCase.ofByte(b); folded != b {
			t.Errorf("%#x folds to %#x", b, folded)
		}
	}
}
