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

// Compiler is a compiler of C and C++. Rust and Go each have only their own.
type Compiler struct{ C, CPlusPlus string }

// The compilers. What MinGW builds is for Windows, and can only be read.
var (
	GCC   = Compiler{"gcc", "g++"}
	Clang = Compiler{"clang", "clang++"}
	MinGW = Compiler{"x86_64-w64-mingw32-gcc-posix", "x86_64-w64-mingw32-g++-posix"}
)

// WithCgo is the flag for a Go specimen that calls C.
const WithCgo = "CGO_ENABLED=1"

// Build compiles a C, C++ or Rust file, or a folder of Go, and returns the program's path. Each build is
// made once for all test packages, and the caller gets a copy of its own, to change or remove. It
// skips the test where specimens cannot run.
func Build(t testing.TB, source string, flags ...string) string {
	t.Helper()
	return GCC.Build(t, source, flags...)
}

// Build is like the function of that name, with this compiler for C and C++.
func (c Compiler) Build(t testing.TB, source string, flags ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("specimens are for x86-64 Linux")
	}
	program := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)))
	if err := c.recipeFor(t, Path(t, source), flags).copyTo(program); err != nil {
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
	env         []string // beyond the test's own
	inputs      []string // patterns of the files that it may read
}

func (c Compiler) recipeFor(t testing.TB, path string, flags []string) recipe {
	t.Helper()
	switch filepath.Ext(path) {
	case ".c":
		return gccRecipe(testenv.Program(t, c.C), path, flags)
	case ".cpp":
		return gccRecipe(testenv.Program(t, c.CPlusPlus), path, flags)
	case ".rs":
		return rustRecipe(testenv.Program(t, "rustc"), path, flags)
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

func rustRecipe(compiler, path string, flags []string) recipe {
	args := []string{"--edition=2021", path}
	for _, flag := range flags {
		switch {
		case flag == "-s":
			args = append(args, "-Cstrip=symbols")
		case strings.HasPrefix(flag, "-O"):
			args = append(args, "-Copt-level="+strings.TrimPrefix(flag, "-O"))
		default:
			args = append(args, flag)
		}
	}
	return recipe{compiler: compiler, versionArgs: []string{"--version"}, args: args, dir: filepath.Dir(path), inputs: []string{path}}
}

func goRecipe(compiler, dir string, flags []string) recipe {
	var env []string
	if slices.Contains(flags, WithCgo) {
		env = []string{WithCgo}
	}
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
		env:         env,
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
	cmd.Env = append(cmd.Environ(), r.env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return string(output), nil
}
