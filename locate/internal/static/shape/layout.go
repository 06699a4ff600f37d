package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
)

// A layout is how a walk gets from one line to the next.
type layout uint8

const (
	noLayout  layout = iota
	colliding        // by whole pages
	adjacent         // by a fixed stride of less
	spaced           // by a stride that is set at run time
	tabled           // through a table of pointers or offsets
	linked           // each line leads to the next
)

// stepsPerLayout is what the searches through an address may cost, in steps of a walk.
const stepsPerLayout = 20

func (w *walker) layoutOf(e *event) (found layout, stride int64) {
	l := e.loop
	w.judge.spent += stepsPerLayout
	if isChasedIn(e.address, l) {
		return linked, 0
	}
	s := w.spanOf(e.address)
	moves := s.moves
	for _, t := range s.base.used() {
		moves = append(moves, move{atom: t.atom, stride: t.factor})
	}
	const maxOperations = 3
	found = adjacent
	for _, m := range moves {
		switch a := m.atom; {
		case a.varies&l.itself() == 0 || a.kind == counter && a.loop != l:
		case a.choices != nil && !w.advancesIn(a.value(), l):
		case m.stride != 0 && m.stride%pageSize == 0, a.kind == counter && m.stride != 0:
			stride = gcd(stride, abs(m.stride))
		case a.kind == counter, isScaledAtRunTime(a, maxOperations):
			found = spaced
		case isFromTable(a) && (m.stride == 1 && a.bound == 0 || m.stride%lineSize == 0):
			found = tabled
		case m.stride%lineSize == 0:
			stride = gcd(stride, abs(m.stride))
		default:
			return noLayout, 0
		}
	}
	switch {
	case found != adjacent:
		return found, 0
	case stride == 0:
		return noLayout, 0
	case stride%pageSize == 0:
		return colliding, stride
	}
	return adjacent, stride
}

// isFromTable allows for an entry that was loaded in the iteration before.
func isFromTable(a *atom) bool {
	return a.kind == loaded || a.loop != nil && len(a.choices) > 0 && a.choices[len(a.choices)-1].isAt(loaded)
}

// isScaledAtRunTime recognises a counter times a variable, or put together with one bit by bit.
// It looks so many operations deep.
func isScaledAtRunTime(a *atom, depth int) bool {
	if a.operands == nil || depth == 0 {
		return false
	}
	operands := slices.Concat(a.operands.a.used(), a.operands.b.used())
	switch a.operands.code {
	case operator(lift.Multiply), operator(lift.ShiftLeft):
		return slices.ContainsFunc(operands, func(t term) bool { return t.atom.kind == counter })
	case operator(lift.Or), opSum:
		return slices.ContainsFunc(operands, func(t term) bool {
			return t.atom.kind == counter && t.factor*t.atom.step%pageSize == 0 || isScaledAtRunTime(t.atom, depth-1)
		})
	}
	return false
}
