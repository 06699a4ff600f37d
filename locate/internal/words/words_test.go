package words_test

import (
	"math"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/words"
)

func TestCounts(t *testing.T) {
	for want, got := range map[string]string{
		"0 lines":                    words.Plural(0, "line"),
		"1 miss":                     words.Plural(1, "miss"),
		"999 misses":                 words.Plural(999, "miss"),
		"1,000":                      words.Number(1000),
		"1,002,003":                  words.Number(1_002_003),
		"18,446,744,073,709,551,615": words.Number(math.MaxUint64),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
