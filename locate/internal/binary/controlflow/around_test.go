package controlflow

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

func TestLoopKeepsItsHeaderWhereverItIsFirstSeen(t *testing.T) {
	const (
		start = 0x1000
		loop  = "\xff\xc0\xff\xc3\xff\xc9\x75\xf8\xc3" // inc eax; inc ebx; dec ecx; jnz; ret
	)
	for name, before := range map[string]string{
		"at the start":           "",
		"after unwritten memory": "\xc3\x00\x00\x00",
		"after another function": "\xc3\xcc\xcc\x31\xc0",
	} {
		code, header := before+loop, uint64(start+len(before))
		read := func(r object.Range) []byte { return []byte(code[r.Start-start : r.End-start]) }
		for seen := header; seen < header+8; seen += 2 {
			graph := new(Unbounded).GraphAround(seen, object.Range{Start: start, End: start + uint64(len(code))}, read)
			if scope := graph.ScopeAt(seen); !scope.IsLoop() || scope.Header != header {
				t.Errorf("%s, seen at %#x: the header is %#x, want %#x", name, seen, scope.Header, header)
			}
		}
	}
}
