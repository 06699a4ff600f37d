package pipeline

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/gputest"
	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
)

// paddedPatterns returns runs of a byte, of lengths for every tier and beyond a key's, with one other
// byte before, after or inside them.
func paddedPatterns(padding string) (patterns []string) {
	for _, length := range []int{4, 6, 8, 10, 20, 63, 64, 200} {
		run := strings.Repeat(padding, length)
		for _, mark := range []string{"\x01", "\x10", "Q"} {
			patterns = append(patterns, mark+run, run+mark, run+mark+run)
		}
	}
	return patterns
}

// TestPaddingCostsNothing holds the filter's verification on padding to what the matches need.
func TestPaddingCostsNothing(t *testing.T) {
	gputest.AnyCard(t)
	pool := open(t, DefaultSizes)
	for _, padding := range []string{"\x00", "\xff", " ", "=", "a", "\xcc"} {
		texts := paddedPatterns(padding)
		for _, patterns := range [][]match.Pattern{matchtest.Exact(texts...), matchtest.Caseless(texts...)} {
			t.Run(fmt.Sprintf("%q, caseless %t", padding, patterns[0].IgnoreCase), func(t *testing.T) {
				run := strings.Repeat(padding, 30_000)
				s := load(t, pool, patterns, Options{})
				agree(t, s, patterns, 1, []byte(run+"Q"+run))
				wantEngines(t, s, "filter")
				if rounds := pool.leastBusy().idle[0].status().Rounds; rounds > 16 {
					t.Errorf("%d rounds of verification", rounds)
				}
			})
		}
	}
}

// TestKeysInsideLongPatterns has jobs, windows and buffers end between a key and the end of its
// pattern, with the card on one side and the CPU on the other.
func TestKeysInsideLongPatterns(t *testing.T) {
	gputest.AnyCard(t)
	pool := open(t, smallSizes)
	padded := "a" + strings.Repeat(".", 500)
	patterns := slices.Concat(matchtest.Exact(padded, padded[:65]), matchtest.Caseless(padded[:300]), matchtest.Exact("x", "x", "x", "x"))
	for seed := range 8 {
		r := matchtest.Rand(seed)
		var text []byte
		for len(text) < 20_000 {
			text = append(text, bytes.Repeat([]byte("x"), 200*r.IntN(2))...) // overflows at any size
			text = append(text, "aA"[r.IntN(2)])
			text = append(text, bytes.Repeat([]byte("."), r.IntN(1000))...)
		}
		s := load(t, pool, patterns, Options{Only: []Engine{Filter, Automaton}[seed%2]})
		agree(t, s, patterns, 2, text)
		agree(t, s, patterns, 2, matchtest.Cut(r, text)...)
		wantEngines(t, s, []string{"filter+cpu", "automaton+cpu"}[seed%2])
	}
}
