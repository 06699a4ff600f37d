// Package specimen builds the test programs in locate/testdata, and says what each must be found
// to be. It is for tests only.
package specimen

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// The usual ways to build, as flags of the C compiler. For Go only stripping counts.
var (
	Unoptimised = []string{"-g", "-O0"}
	Optimised   = []string{"-g", "-O2"}
	Stripped    = []string{"-s", "-O2"}
)

// Path returns the path of a source under locate/testdata.
func Path(t testing.TB, source string) string {
	t.Helper()
	return filepath.Join(testenv.Root(t), "locate", "testdata", source)
}

// Line returns the number of the line of a source that ends in the given comment.
func Line(t testing.TB, source, comment string) int {
	t.Helper()
	if filepath.Ext(source) == "" {
		source = filepath.Join(source, "main.go")
	}
	text, err := os.ReadFile(Path(t, source))
	if err != nil {
		t.Fatal(err)
	}
	isMarked := func(line string) bool { return strings.HasSuffix(line, "// "+comment) }
	index := slices.IndexFunc(strings.Split(string(text), "\n"), isMarked)
	if index < 0 {
		t.Fatalf("%s has no comment %q", source, comment)
	}
	return index + 1
}

// NeedsCPU skips the test unless the processor has a feature, named as in /proc/cpuinfo. It skips in CI
// too, which can install programs but not choose its processor.
func NeedsCPU(t testing.TB, feature string) {
	t.Helper()
	info, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		t.Skip("specimens are for x86-64 Linux")
	}
	if !slices.Contains(strings.Fields(string(info)), feature) {
		t.Skip("this processor lacks " + feature)
	}
}
