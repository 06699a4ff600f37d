package shape_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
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

func TestWaysToWriteAProbe(t *testing.T) {
	techniques := map[string]string{"reload": "flush+reload", "timedflush": "flush+flush", "hammer": "hammer", "prime": "prime+probe"}
	for _, build := range []string{
		"variants.c -O0",
		"variants.c -O2",
		"variants.c -O3 -mavx2 -static",
		"variants.c -Os -fno-pie -no-pie -fno-plt -fcf-protection -fstack-protector-all",
		"variants.c -O2 -fPIC -shared",
		"virtual.cpp -O0",
		"virtual.cpp -O2 -fno-pie -no-pie",
	} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(build)
			program := open(t, specimen.Build(t, "shapes/"+words[0], words[1:]...))
			var want []string
			for _, function := range program.File.Functions() {
				name := object.Readable(function.Name)
				if prefix, _, _ := strings.Cut(name, "_"); techniques[prefix] != "" {
					want = append(want, techniques[prefix]+" in "+name)
				}
			}
			got := describe(shape.NewJudge(program).All())
			if len(want) == 0 {
				t.Fatal("the program has no case")
			}
			for _, description := range slices.Concat(got, want) {
				if found := slices.Contains(got, description); found != slices.Contains(want, description) {
					t.Errorf("%s: found is %v", description, found)
				}
			}
		})
	}
}
