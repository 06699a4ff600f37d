package shape_test

import (
	"slices"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
)

func open(t *testing.T, path string) *controlflow.Program {
	t.Helper()
	file, err := object.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := file.Close(); err != nil {
			t.Error(err)
		}
	})
	return controlflow.NewProgram(file)
}

func describe(shapes []*shape.Shape) (descriptions []string) {
	for _, s := range shapes {
		descriptions = append(descriptions, string(s.Technique)+" in "+object.UserFrame(s.Loop.Source()).Function)
	}
	return descriptions
}

func TestSiblingLoopsTakePart(t *testing.T) {
	program := open(t, specimen.Build(t, "attacks/flush_reload_siblings.c", specimen.Optimised...))
	judge := shape.NewJudge(program)
	found := judge.All()[0]
	if len(found.Flushes) != 1 || len(found.Timers) != 2 || len(found.Accesses) != 1 || found.Timer != "rdtsc" {
		t.Fatalf("got %d flushes, %d reads of %q and %d accesses", len(found.Flushes), len(found.Timers), found.Timer, len(found.Accesses))
	}
	if len(found.Lines) != 64 {
		t.Errorf("got %d watched lines, want 64", len(found.Lines))
	}
	for _, loop := range []*controlflow.Scope{found.Loop, found.Flushes[0].Loop} {
		if !slices.Equal(judge.Loop(loop), []*shape.Shape{found}) {
			t.Errorf("the loop at %#x takes no part", loop.Header)
		}
	}
	if found.Loop == found.Flushes[0].Loop || len(judge.Loop(found.Loop.Parent)) > 0 {
		t.Error("the loops are not told apart")
	}
}

func TestCodeWithoutAFileIsJudged(t *testing.T) {
	// rdtsc; mov esi, eax; mov al, [rdi]; rdtsc; sub eax, esi; clflush [rdi]; dec rcx; jnz; ret
	code := []byte("\x0f\x31\x89\xc6\x8a\x07\x0f\x31\x29\xf0\x0f\xae\x3f\x48\xff\xc9\x75\xee\xc3")
	bounds := object.Range{Start: 0x1000, End: 0x1000 + uint64(len(code))}
	graph := new(controlflow.Unbounded).GraphAt(bounds.Start, bounds, func(object.Range) []byte { return code })
	shapes := shape.NewJudge(nil).Loop(graph.ScopeAt(bounds.Start))
	if len(shapes) != 1 || shapes[0].Technique != "flush+reload" || shapes[0].Flushes[0].Inst.Addr != 0x100a {
		t.Errorf("got %q", describe(shapes))
	}
}

func FuzzJudge(f *testing.F) {
	f.Add([]byte("\x0f\x31\x89\xc6\x8a\x07\x0f\x31\x29\xf0\x0f\xae\x3f\x48\xff\xc9\x75\xee\xc3"))
	f.Add([]byte("\x50\x8a\x07\x0f\xae\x3f\x48\x83\xc7\x40\x58\xe2\xf4\x48\xf7\xf1\xeb\xee"))
	f.Fuzz(func(t *testing.T, code []byte) {
		bounds := object.Range{Start: 0x1000, End: 0x1000 + uint64(len(code))}
		graph := new(controlflow.Unbounded).GraphAt(bounds.Start, bounds, func(r object.Range) []byte { return code[:r.Size()] })
		if graph == nil {
			return
		}
		judge := shape.NewJudge(nil)
		for _, block := range graph.Blocks {
			for _, s := range judge.Loop(graph.ScopeAt(block.Start)) {
				if !s.Loop.IsLoop() || len(s.Flushes) == 0 || s.Path[len(s.Path)-1] != s.Loop {
					t.Errorf("an incomplete shape: %+v", s)
				}
			}
		}
	})
}
