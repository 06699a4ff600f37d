package shape_test

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/static/shape"
)

// shapesIn judges a loop that runs some code, and has no file.
func shapesIn(body string) []*shape.Shape {
	const countDown, jumpBack, ret = "\x48\xff\xcb", 0x75, 0xc3 // dec rbx; jnz
	code := []byte(body + countDown)
	code = append(code, jumpBack, byte(-len(code)-2), ret)
	bounds := object.Range{Start: 0x1000, End: 0x1000 + uint64(len(code))}
	graph := new(controlflow.Unbounded).GraphAt(bounds.Start, bounds, func(object.Range) []byte { return code })
	return shape.NewJudge(nil).Loop(graph.ScopeAt(bounds.Start))
}

// Tracing and sampling take all three for flushes too.
func TestEveryFlushMakesAProbe(t *testing.T) {
	const timedLoad = "\x0f\x31\x89\xc6\x8a\x07\x0f\x31\x29\xf0" // rdtsc; mov esi, eax; mov al, [rdi]; rdtsc; sub eax, esi
	const store = "\x88\x07"                                     // mov [rdi], al
	flushes := map[string]string{"clflush": "\x0f\xae\x3f", "clflushopt": "\x66\x0f\xae\x3f", "clwb": "\x66\x0f\xae\x37"}
	for name, flush := range flushes {
		if got := shapesIn(timedLoad + flush); len(got) != 1 || got[0].Timer != "rdtsc" {
			t.Errorf("%s of a clean line: got %d shapes", name, len(got))
		}
		if got := shapesIn(timedLoad + store + flush); len(got) != 0 {
			t.Errorf("%s of a written line: got %d shapes", name, len(got))
		}
	}
}
