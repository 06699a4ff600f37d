package shape_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// A case is a function whose name begins with what it is.
var (
	caseName   = regexp.MustCompile(`^(?:main\.)?(flush_reload|flush_flush|reload|timedflush|hammer|prime|evict|flushonly|timedload|benign)[_A-Z]\w*$`)
	kindOfCase = map[string]technique.Kind{
		"flush_reload": technique.FlushReload,
		"reload":       technique.FlushReload,
		"flush_flush":  technique.FlushFlush,
		"timedflush":   technique.FlushFlush,
		"hammer":       technique.Hammer,
		"prime":        technique.PrimeProbe,
		"evict":        technique.EvictReload,
		"flushonly":    technique.FlushOnly,
		"timedload":    technique.TimedLoad,
	}
	compilers = map[string]specimen.Compiler{"gcc": specimen.GCC, "clang": specimen.Clang, "mingw": specimen.MinGW}
	levels    = []string{"-O0", "-O2", "-Os"}
)

func TestEveryBuildOfResearchCode(t *testing.T) {
	for _, source := range []string{"research/evicting.c", "research/flushing.c", "research/containers.cpp", "variations/attacks.c"} {
		for name, compiler := range compilers {
			for _, level := range levels {
				t.Run(source+" "+name+level, func(t *testing.T) {
					t.Parallel()
					checkCases(t, open(t, compiler.Build(t, source, level)))
				})
			}
		}
	}
}

func TestRustAndGo(t *testing.T) {
	for _, build := range [][]string{
		{"research/probes.rs", "-O0"},
		{"research/probes.rs", "-O2"},
		{"research/probes.rs", "-Os"},
		{"research/go_ring", "-s"},
		{"research/go_cgo", specimen.WithCgo},
	} {
		t.Run(build[0]+" "+build[1], func(t *testing.T) {
			t.Parallel()
			checkCases(t, open(t, specimen.Build(t, build[0], build[1])))
		})
	}
}

// checkCases wants one shape in each case but a benign one, its calibration aside.
func checkCases(t *testing.T, program *controlflow.Program) {
	t.Helper()
	judge := shape.NewJudge(program)
	shapes := judge.All()
	if judge.GaveUp() {
		t.Error("the judge gave up")
	}
	cases := 0
	for _, function := range program.File.Functions() {
		name := caseName.FindStringSubmatch(function.Name)
		if name == nil {
			continue
		}
		cases++
		var got, want []technique.Kind
		calibrations := 0
		for _, s := range shapes {
			switch {
			case !slices.ContainsFunc(s.Path, func(scope *controlflow.Scope) bool { return scope.Header == function.Start }):
			case s.IsCalibration:
				calibrations++
			default:
				got = append(got, s.Technique)
			}
		}
		if strings.HasSuffix(program.File.Path, "probes") { // Rust unrolls a loop into two
			got = slices.Compact(got)
		}
		if name[1] != "benign" {
			want = append(want, kindOfCase[name[1]])
		}
		if !slices.Equal(got, want) || (calibrations > 0) != (function.Name == "reload_after_calibration") {
			t.Errorf("%s: got %q, and %d that calibrate", function.Name, got, calibrations)
		}
	}
	if cases == 0 {
		t.Error("the program has no case")
	}
}
