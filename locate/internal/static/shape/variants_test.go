package shape_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
)

// Without names, the part that a compiler sets aside for an error looks like another function.
func TestStrippingLosesNoShape(t *testing.T) {
	t.Parallel()
	loops := func(flags ...string) (headers []uint64) {
		for _, s := range shape.NewJudge(open(t, specimen.Build(t, "shapes/variants.c", flags...))).All() {
			headers = append(headers, s.Loop.Header)
		}
		return headers
	}
	if named, stripped := loops("-O2"), loops("-O2", "-s"); !slices.Equal(named, stripped) {
		t.Errorf("got the loops %x with names, and %x without", named, stripped)
	}
}

// The catalogue's own builds are checked in package locate, with every engine.
func TestOtherBuildsGiveTheSameShapes(t *testing.T) {
	for _, build := range []string{
		"variants.c -O3 -mavx2 -static",
		"variants.c -Os -fno-pie -no-pie -fno-plt -fcf-protection -fstack-protector-all",
		"variants.c -O2 -fPIC -shared",
		"virtual.cpp -O2 -fno-pie -no-pie",
	} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(build)
			source := "shapes/" + words[0]
			var want []string
			for _, s := range specimen.Catalogue {
				if s.Source == source && s.Attack() != "" {
					want = append(want, s.Attack()+" in "+cmp.Or(s.Case, s.Function))
				}
			}
			if len(want) == 0 {
				t.Fatal("the program has no case")
			}
			got := describe(shape.NewJudge(open(t, specimen.Build(t, source, words[1:]...))).All())
			for _, description := range slices.Concat(got, want) {
				if found := slices.Contains(got, description); found != slices.Contains(want, description) {
					t.Errorf("%s: found is %v", description, found)
				}
			}
		})
	}
}
