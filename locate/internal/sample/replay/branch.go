package replay

import (
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

func (m *machine) isTaken() bool {
	holds, doubt := m.holds(lift.ConditionOf(&m.in.Inst))
	if doubt == none {
		return holds
	}
	return m.guess(doubt)
}

// guess decides a branch whose condition is not known. It avoids error exits, keeps the outermost
// loop going, and gives an inner loop one iteration: more might reach addresses that are not used.
func (m *machine) guess(why doubt) (taken bool) {
	scope := m.in.place.Scope
	pc := m.in.pc()
	if m.in.place.Block == nil {
		return false
	}
	graph := scope.Graph
	if isDeadEnd(graph, m.in.End()) != isDeadEnd(graph, m.in.Target) {
		return isDeadEnd(graph, m.in.End())
	}
	m.turns[pc]++
	takenStays := scope.Encloses(graph.ScopeAt(m.in.Target))
	nextStays := scope.Encloses(graph.ScopeAt(m.in.End()))
	if takenStays == nextStays {
		// The likely way is usually the straight one. An inner loop is worth entering, if guarded.
		const straightTurns = 4
		entersLoop := graph.ScopeAt(m.in.Target).Parent == scope && graph.ScopeAt(m.in.End()) == scope
		return entersLoop || why == timed && m.turns[pc]%straightTurns == 0
	}
	stay := m.isOutermost(scope)
	isTestedFirst := m.in.place.Block.Start == scope.Header && m.in.Target != scope.Header && m.in.End() != scope.Header
	if !stay && isTestedFirst {
		stay = m.turns[pc]%2 == 1
	}
	if why == unknown {
		m.assumed = m.assumed || stay
		m.cutShort = m.cutShort || !stay
	}
	return stay == takenStays
}

func (m *machine) isOutermost(loop *controlflow.Scope) bool {
	return loop.Depth == 1 && m.context.Loop() == nil
}

// isDeadEnd recognises a call that never returns, such as of abort.
func isDeadEnd(graph *controlflow.Graph, addr uint64) bool {
	block := graph.BlockAt(addr)
	if block == nil || len(block.Successors) > 0 {
		return false
	}
	last := block.Last().Flow
	return last == x86.Call || last == x86.IndirectCall || last == x86.Halt
}
