// Package specimen builds the test programs in locate/testdata, and says what each must be found
// to be. It is for tests only.
package specimen

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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

// Build compiles a C or C++ file, or a folder of Go, and returns the program's path. It
// skips the test where specimens cannot run.
func Build(t testing.TB, source string, flags ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("specimens are for x86-64 Linux")
	}
	path := Path(t, source)
	program := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)))
	var build *exec.Cmd
	switch filepath.Ext(source) {
	case ".c":
		build = exec.Command(testenv.Program(t, "gcc"), slices.Concat([]string{"-pthread", "-o", program, path}, flags)...)
	case ".cpp":
		build = exec.Command(testenv.Program(t, "g++"), slices.Concat([]string{"-pthread", "-o", program, path}, flags)...)
	default:
		linkerFlags := ""
		if slices.Contains(flags, "-s") {
			linkerFlags = "-s -w"
		}
		build = exec.Command(testenv.Program(t, "go"), "build", "-buildvcs=false", "-ldflags="+linkerFlags, "-o", program, ".")
		build.Dir = path
	}
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", source, err, output)
	}
	return program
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
	index := slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasSuffix(line, "// "+comment) })
	if index < 0 {
		t.Fatalf("%s has no comment %q", source, comment)
	}
	return index + 1
}

// NeedsCPU skips the test unless the processor has a feature, named as in /proc/cpuinfo.
func NeedsCPU(t testing.TB, feature string) {
	t.Helper()
	info, _ := os.ReadFile("/proc/cpuinfo")
	if !slices.Contains(strings.Fields(string(info)), feature) {
		t.Skip("this processor lacks " + feature)
	}
}
