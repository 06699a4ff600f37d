package shape

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

func FuzzEvictingShapes(f *testing.F) {
	// rdtscp; mov esi, eax; mov r8, rdi; mov r8, [r8]; cmp r8, rdi; jne; rdtscp; sub eax, esi; mov [rbx], eax; add rbx, 4; jmp
	f.Add([]byte("\x0f\x01\xf9\x89\xc6\x49\x89\xf8\x4d\x8b\x00\x49\x39\xf8\x75\xf8\x0f\x01\xf9\x29\xf0\x89\x03\x48\x83\xc3\x04\xeb\xe3"))
	// mov r8, rdi; mov al, [r8]; add r8, 4096; cmp r8, rbp; jne; rdtscp; mov esi, eax; mov al, [rbx]; rdtscp; sub eax, esi; jmp
	f.Add([]byte("\x49\x89\xf8\x41\x8a\x00\x49\x81\xc0\x00\x10\x00\x00\x49\x39\xe8\x75\xf1\x0f\x01\xf9\x89\xc6\x8a\x03\x0f\x01\xf9\x29\xf0\xeb\xe0"))
	f.Fuzz(func(t *testing.T, code []byte) {
		bounds := object.Range{Start: 0x1000, End: 0x1000 + uint64(len(code))}
		graph := new(controlflow.Unbounded).GraphAt(bounds.Start, bounds, func(r object.Range) []byte { return code[:r.Size()] })
		if graph == nil {
			return
		}
		for _, s := range NewJudge(nil).walk(graph, (*walker).mayMatter).evictingShapes() {
			if !s.Loop.IsLoop() || len(s.Timers) == 0 || len(s.Accesses) == 0 || len(s.Evidence) == 0 {
				t.Errorf("an incomplete shape: %+v", s)
			}
		}
	})
}
