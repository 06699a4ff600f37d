package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// maxWalkFunction is in bytes. A function that walks a set does little else.
const maxWalkFunction = 2 << 10

// mayBeTimed reports whether a function is a wrapper, or is small and called within short timed code.
func (w *walker) mayBeTimed(graph *controlflow.Graph) bool {
	if w.judge.wrappers[graph] || w.judge.orderOf(graph).size > maxWalkFunction {
		return w.judge.wrappers[graph]
	}
	for _, e := range slices.Backward(w.events) {
		if e.kind == timerRead || e.kind == unseenWork || w.position-e.position > technique.MaxReadWalkInstructions {
			return e.kind == timerRead
		}
	}
	return false
}

func (w *walker) mayMatterOrTime(graph *controlflow.Graph) bool {
	return w.judge.wrappers[graph] || w.mayMatter(graph)
}

// timesIdleLoads reports whether some timed code, in a loop or not, holds only loads whose values are not wanted.
func (w *walker) timesIdleLoads() bool {
	return slices.ContainsFunc(w.timings(), func(code timedCode) bool {
		if !code.mayHoldWalk() {
			return false
		}
		walk := w.walkIn(code.inside, code.loop())
		if walk != nil {
			return walk.layout != adjacent && !walk.movesVectors()
		}
		reload := w.loneLoad(&code)
		return reload != nil && w.isDeliberate(&code, reload)
	})
}
