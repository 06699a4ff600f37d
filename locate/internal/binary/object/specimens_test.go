package object_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate"
)

const probeSource = "formats/probe.c"

func read(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func write(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func run(t testing.TB, program string, args ...string) {
	t.Helper()
	output, err := exec.Command(testenv.Program(t, program), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", program, err, output)
	}
}

// compile builds a source with a compiler and its flags. The compiler "msvc" is clang in MSVC's manner.
func compile(t testing.TB, source, command string) []byte {
	t.Helper()
	words := strings.Fields(command)
	compiler := map[string]specimen.Compiler{"gcc": specimen.GCC, "clang": specimen.Clang, "msvc": specimen.Clang, "mingw": specimen.MinGW}[words[0]]
	if words[0] == "msvc" {
		words = append(words, "--target=x86_64-pc-windows-msvc")
	}
	return read(t, compiler.Build(t, source, words[1:]...))
}

func probe(t testing.TB, command string) []byte {
	t.Helper()
	return compile(t, probeSource, command)
}

// linkAsMSVC links an object with no C library, against libraries that only export some names.
func linkAsMSVC(t testing.TB, object []byte, flags ...string) []byte {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program.exe")
	args := append([]string{"/entry:main", "/subsystem:console", "/out:" + program, write(t, "main.obj", object)}, flags...)
	for library, exports := range map[string]string{
		"eager": "QueryPerformanceCounter\nby_name\nthrough_thunk\nby_ordinal @7 NONAME",
		"late":  "delayed",
	} {
		definition := write(t, library+".def", []byte("LIBRARY "+library+".dll\nEXPORTS\n"+exports+"\n"))
		run(t, "lld-link", "/machine:x64", "/def:"+definition, "/out:"+definition+".lib")
		args = append(args, definition+".lib")
	}
	run(t, "lld-link", args...)
	return read(t, program)
}

// wantProbe checks that static analysis finds the loop of probeSource, and only that.
func wantProbe(t *testing.T, content []byte) *locate.Report {
	t.Helper()
	r, err := locate.Inspect(bytes.NewReader(content), "subject")
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Findings) != 1 || r.Findings[0].Kind != "flush+reload" {
		t.Fatalf("got %d findings: %s", len(r.Findings), r.Summary)
	}
	return r
}
