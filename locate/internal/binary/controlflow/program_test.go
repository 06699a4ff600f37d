package controlflow_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

const loopsSource = "structure/loops.c"

func open(t *testing.T, path string) *object.File {
	file, err := object.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func entryOf(t *testing.T, file *object.File, name string) uint64 {
	for _, function := range file.Functions() {
		if function.Name == name {
			return function.Start
		}
	}
	t.Fatalf("no function %s", name)
	return 0
}

// forest writes the loops within a scope as nested parentheses.
func forest(scope *controlflow.Scope, label func(*controlflow.Scope) string) (text string) {
	for _, loop := range scope.Children {
		text += "(" + label(loop) + forest(loop, label) + ")"
	}
	return text
}

func TestLoopsAndTheirLines(t *testing.T) {
	line := func(comment string) int { return specimen.Line(t, loopsSource, comment) }
	want := map[string]string{
		"nested":      fmt.Sprintf("(%d(%d))", line("outer"), line("inner")),
		"siblings":    fmt.Sprintf("(%d)(%d)", line("first"), line("second")),
		"early_exit":  fmt.Sprintf("(%d)", line("search")),
		"dispatch":    fmt.Sprintf("(%d(%d))", line("steps"), line("within a case")),
		"inliner":     fmt.Sprintf("(%d)", line("inlined")),
		"resumes":     fmt.Sprintf("(%d)", line("resumed")),
		"backward":    "",
		"irreducible": "(irreducible)",
	}
	label := func(loop *controlflow.Scope) string {
		if frames := loop.Source(); !loop.Irreducible {
			return fmt.Sprint(frames[len(frames)-1].Line)
		}
		return "irreducible"
	}
	for flags, compiler := range map[string]specimen.Compiler{
		"-g -O0":                         specimen.GCC,
		"-g -O2":                         specimen.GCC,
		"-gdwarf-4 -O2 -fno-pie -no-pie": specimen.GCC,
		"-g -Os -static":                 specimen.GCC,
		"-g -O2 -c -ffunction-sections":  specimen.GCC,
		"-g -O2 -mconsole":               specimen.MinGW,
		"-g -O2 -mconsole -c":            specimen.MinGW,
	} {
		t.Run(flags, func(t *testing.T) {
			file := open(t, compiler.Build(t, loopsSource, strings.Fields(flags)...))
			program := controlflow.NewProgram(file)
			for name, want := range want {
				if got := forest(program.GraphAt(entryOf(t, file, name)).Root, label); got != want {
					t.Errorf("%s has loops %s, want %s", name, got, want)
				}
			}
		})
	}
}

func TestStrippingChangesNoLoop(t *testing.T) {
	path := specimen.Build(t, loopsSource, specimen.Optimised...)
	if output, err := exec.Command(testenv.Program(t, "strip"), "-o", path+".stripped", path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	whole := open(t, path)
	header := func(loop *controlflow.Scope) string { return fmt.Sprintf("%x", loop.Header) }
	for _, function := range whole.Functions() {
		// A new Program each time, so that a cold part is also met before its function.
		want := controlflow.NewProgram(whole).GraphAt(function.Start)
		got := controlflow.NewProgram(open(t, path+".stripped")).GraphAt(function.Start)
		if want != nil && forest(got.Root, header) != forest(want.Root, header) {
			t.Errorf("%s has loops %s once stripped, and %s before", function.Name, forest(got.Root, header), forest(want.Root, header))
		}
	}
	if cold := controlflow.NewProgram(whole).GraphAt(entryOf(t, whole, "dispatch.cold")); cold.Root.Header != entryOf(t, whole, "dispatch") {
		t.Error("the cold part of dispatch is not joined to it")
	}
}

func TestGrowingAGoStackIsNoLoop(t *testing.T) {
	const source = "attacks/go_flush_reload"
	file := open(t, specimen.Build(t, source, specimen.Stripped...))
	got := forest(controlflow.NewProgram(file).GraphAt(entryOf(t, file, "main.probe")).Root, func(loop *controlflow.Scope) string {
		return fmt.Sprint(loop.Source()[0].Line)
	})
	if inner := specimen.Line(t, source, "the loop"); got != fmt.Sprintf("(%d(%d))", inner-1, inner) {
		t.Errorf("got loops %s, want two around line %d", got, inner)
	}
}

func FuzzUnbounded(f *testing.F) {
	f.Add([]byte("\x31\xc0\xff\xc0\x39\xf8\x75\xfa\xc3"))
	f.Add([]byte("\x74\x01\xf0\x0f\xb1\x0f\xeb\xf8"))
	f.Fuzz(func(t *testing.T, code []byte) {
		const entry = 0x1000
		graph := new(controlflow.Unbounded).GraphAt(entry, object.Range{Start: entry, End: entry + uint64(len(code))}, func(r object.Range) []byte {
			return code[:r.Size()]
		})
		if graph == nil {
			return
		}
		for _, block := range graph.Blocks {
			if block.Scope != nil && !graph.Root.Encloses(block.Scope) {
				t.Fatalf("the block at %#x is outside its function", block.Start)
			}
		}
	})
}
