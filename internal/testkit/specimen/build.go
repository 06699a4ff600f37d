package specimen

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// Build compiles a C or C++ file, or a folder of Go, and returns the program's path. Each build is
// made once for all test packages, and the caller gets a copy of its own, to change or remove. It
// skips the test where specimens cannot run.
func Build(t testing.TB, source string, flags ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("specimens are for x86-64 Linux")
	}
	program := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)))
	if err := recipeFor(t, Path(t, source), flags).copyTo(program); err != nil {
		t.Fatalf("building %s: %v", source, err)
	}
	return program
}

// recipe is all that decides what a build gives.
type recipe struct {
	compiler    string
	versionArgs []string // make the compiler tell its version and settings
	verb        []string // arguments before the output's name
	args        []string // and after it
	dir         string
	inputs      []string // patterns of the files that it may read
}

func recipeFor(t testing.TB, path string, flags []string) recipe {
	t.Helper()
	switch filepath.Ext(path) {
	case ".c":
		return gccRecipe(testenv.Program(t, "gcc"), path, flags)
	case ".cpp":
		return gccRecipe(testenv.Program(t, "g++"), path, flags)
	default:
		return goRecipe(testenv.Program(t, "go"), path, flags)
	}
}

func gccRecipe(compiler, path string, flags []string) recipe {
	dir := filepath.Dir(path)
	r := recipe{
		compiler:    compiler,
		versionArgs: []string{"--version"},
		args:        slices.Concat([]string{"-pthread", path}, flags),
		dir:         dir,
		inputs:      []string{path, filepath.Join(dir, "*.h"), filepath.Join(dir, "..", "*.h")},
	}
	for _, flag := range flags {
		if filepath.IsAbs(flag) { // a library or an object to link with
			r.inputs = append(r.inputs, flag)
		}
	}
	return r
}

func goRecipe(compiler, dir string, flags []string) recipe {
	linkerFlags := ""
	if slices.Contains(flags, "-s") {
		linkerFlags = "-s -w"
	}
	return recipe{
		compiler:    compiler,
		versionArgs: []string{"env", "GOVERSION", "GOFLAGS", "GOAMD64", "GOEXPERIMENT", "CGO_ENABLED"},
		verb:        []string{"build"},
		args:        []string{"-buildvcs=false", "-ldflags=" + linkerFlags, "."},
		dir:         dir,
		inputs:      []string{filepath.Join(dir, "*.*")},
	}
}

func (r recipe) copyTo(program string) error {
	key, err := r.key()
	if err != nil {
		return err
	}
	c, err := sharedCache()
	if err != nil {
		return err
	}
	content, err := c.get(key, r.build)
	if err != nil {
		return err
	}
	return writeProgram(program, content)
}

func (r recipe) build(output string) error {
	_, err := r.run(slices.Concat(r.verb, []string{"-o", output}, r.args))
	return err
}

func (r recipe) key() (string, error) {
	version, err := r.version()
	if err != nil {
		return "", err
	}
	var files []string
	for _, pattern := range r.inputs {
		matches, err := filepath.Glob(pattern)
		if err != nil {
			return "", err
		}
		files = append(files, matches...)
	}
	return keyOf(slices.Concat([]string{r.compiler, version, r.dir}, r.args), files)
}

var versions sync.Map // of compilers, by path

func (r recipe) version() (string, error) {
	if known, ok := versions.Load(r.compiler); ok {
		return known.(string), nil
	}
	version, err := r.run(r.versionArgs)
	if err != nil {
		return "", err
	}
	versions.Store(r.compiler, version)
	return version, nil
}

func (r recipe) run(args []string) (string, error) {
	cmd := exec.Command(r.compiler, args...)
	cmd.Dir = r.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return string(output), nil
}
