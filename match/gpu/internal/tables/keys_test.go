package tables

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
)

func TestKeysAvoidPadding(t *testing.T) {
	zeros, prose := strings.Repeat("\x00", 200), strings.Repeat("Sphinx of black quartz. ", 4)
	for _, c := range []struct {
		name, pattern string
		end           int
	}{
		{"short", "a" + zeros[:63], 64},
		{"varied", prose, len(prose)},
		{"all padding", zeros, len(zeros)},
		{"padded before", zeros + "a", len(zeros) + 1},
		{"padded after", "a" + zeros, 64},
		{"padded with a period", "a" + strings.Repeat("\x01\x00\x00\x00", 50), 64},
		{"varied enough", "123456789" + zeros, 2 + 64},
	} {
		if got := keyEnd([]byte(c.pattern)); got != c.end {
			t.Errorf("%s: the key ends at %d, want %d", c.name, got, c.end)
		}
	}
}

// plainKeyEnd counts the different bytes of each piece afresh.
func plainKeyEnd(pattern []byte) int {
	best, bestVariety := len(pattern), 0
	for end := len(pattern); end >= kernels.KeyLength; end-- {
		different := slices.Compact(slices.Sorted(slices.Values(pattern[end-kernels.KeyLength : end])))
		if variety := min(len(different), enoughVariety); variety > bestVariety {
			best, bestVariety = end, variety
		}
	}
	return best
}

func TestKeyEndAgreesWithPlainCounting(t *testing.T) {
	for seed := range 300 {
		r := matchtest.Rand(seed)
		var pattern []byte
		for range 1 + r.IntN(20) {
			pattern = append(pattern, bytes.Repeat([]byte{byte(r.IntN(12))}, 1+r.IntN(1<<r.IntN(8)))...)
		}
		if got, want := keyEnd(pattern), plainKeyEnd(pattern); got != want {
			t.Fatalf("%x: the key ends at %d, want %d", pattern, got, want)
		}
	}
}
