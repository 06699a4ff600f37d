package hotloop

import (
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// probeParts says which of the instructions of an attack a function holds.
type probeParts struct{ flushes, readsTimer bool }

func (p probeParts) any() bool { return p.flushes || p.readsTimer }

// A probeIndex remembers that of each function.
type probeIndex map[*controlflow.Graph]probeParts

// at looks at the function in which a sample fell.
func (index probeIndex) at(frames []space.Frame) probeParts {
	isInVDSO := false
	for _, frame := range frames {
		if frame.IsRuntime {
			isInVDSO = isInVDSO || frame.Mapping.Path == object.VDSO
			continue
		}
		if frame.Scope != nil {
			own := index.of(frame.Scope.Graph)
			own.readsTimer = own.readsTimer || isInVDSO
			return own
		}
	}
	return probeParts{readsTimer: isInVDSO}
}

func (index probeIndex) of(graph *controlflow.Graph) probeParts {
	found, known := index[graph]
	if known {
		return found
	}
	for block := range graph.Root.Blocks() {
		for in := range block.Instructions() {
			found.flushes = found.flushes || in.Flushes()
			found.readsTimer = found.readsTimer || in.Class == x86.Timer
		}
	}
	index[graph] = found
	return found
}
