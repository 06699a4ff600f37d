package locate_test

import (
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate"
)

func TestEndlessLoopIsNamedByItsStatement(t *testing.T) {
	t.Parallel()
	const source = "research/endless.c"
	want := []int{specimen.Line(t, source, "the loop without an end"), specimen.Line(t, source, "the loop with a break")}
	for _, compiler := range []specimen.Compiler{specimen.GCC, specimen.Clang} {
		for _, level := range []string{"-O0", "-O2"} {
			r, err := locate.InspectFile(compiler.Build(t, source, "-g", level))
			if err != nil {
				t.Fatal(err)
			}
			var got []int
			for _, f := range r.Findings {
				got = append(got, f.Line)
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("%s %s: got the lines %v, want %v", compiler.C, level, got, want)
			}
		}
	}
}
