package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
)

// depths is a set of nested loops, each known by its depth.
type depths uint64

// A loop is a loop of the code in one calling context.
type loop struct {
	scope        *controlflow.Scope // nil for the whole walk, which has depth 0
	parent       *loop
	depth        int
	frame        *frame
	exits        []cell // the differences that its exit branches test
	trips        int64  // 0 if not known
	tripsMayVary bool   // they rest on the initial value of a variable
	events       []*event
	instructions int // walked in one iteration
}

// itself and inward are the loop alone, and with the loops inside. outward has those around it.
func (l *loop) itself() depths  { return 1 << l.depth }
func (l *loop) inward() depths  { return ^(l.itself() - 1) }
func (l *loop) outward() depths { return (l.itself()<<1 - 1) &^ 1 }

func (l *loop) encloses(inner *loop) bool {
	for inner.depth > l.depth {
		inner = inner.parent
	}
	return inner == l
}

func (l *loop) commonWith(other *loop) *loop {
	for !l.encloses(other) {
		l = l.parent
	}
	return l
}

// repeatsWith reports whether some loop holds both.
func (l *loop) repeatsWith(other *loop) bool { return l.commonWith(other).depth > 0 }

// childOf returns the loop directly within outer that is or holds l, or nil if l is outer.
func (l *loop) childOf(outer *loop) *loop {
	if l.depth <= outer.depth {
		return nil
	}
	for l.parent != outer {
		l = l.parent
	}
	return l
}

// path returns the functions and loops that lead to the loop, and then the loop.
func (l *loop) path() (path []*controlflow.Scope) {
	for f, scope := l.frame, l.scope; f != nil; f, scope = f.caller, f.from {
		for ; scope != nil; scope = scope.Parent {
			path = append(path, scope)
		}
	}
	slices.Reverse(path)
	return path
}
