package match_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/matchtest"
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/internal/simd"
)

// Each level plans with its own costs, so the files differ.
func TestMatcherSavedAtOneLevelFindsTheSameAtAnother(t *testing.T) {
	for seed := range 10 {
		c := matchtest.Random(seed, 5000)
		want := matchtest.Naive(c.Patterns, c.Text)
		simd.ForEachLevel(func(saving simd.Level) {
			m, err := match.Compile(c.Patterns)
			if err != nil {
				t.Fatal(c.Name, err)
			}
			file := save(t, m)
			simd.ForEachLevel(func(opening simd.Level) {
				what := c.Name + ", from " + saving.Name + " to " + opening.Name
				opened, err := match.Read(bytes.NewReader(file))
				if err != nil {
					t.Fatal(what, err)
				}
				matchtest.Equal(t, what, slices.Collect(opened.All(c.Text)), want)
			})
		})
	}
}
