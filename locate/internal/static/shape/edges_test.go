package shape_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

func TestLimitsAtTheirEdges(t *testing.T) {
	kinds := map[string]technique.Kind{
		"reload":     technique.FlushReload,
		"timedflush": technique.FlushFlush,
		"hammer":     technique.Hammer,
		"prime":      technique.PrimeProbe,
		"evict":      technique.EvictReload,
	}
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			program := open(t, specimen.Build(t, "edges/static.c", level))
			found := describe(shape.NewJudge(program).All())
			cases := 0
			for _, function := range program.File.Functions() {
				words := strings.Split(function.Name, "_")
				if words[0] != "inside" && words[0] != "outside" {
					continue
				}
				cases++
				isFound := slices.Contains(found, string(kinds[words[1]])+" in "+function.Name)
				if isFound != (words[0] == "inside") {
					t.Errorf("%s: found is %v", function.Name, isFound)
				}
			}
			if cases == 0 {
				t.Error("the program has no case")
			}
		})
	}
}
