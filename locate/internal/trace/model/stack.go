package model

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// maxFrames is far more than a stack holds. Only calls that never return get there.
const maxFrames = 1 << 21

// A position is where a thread is in the tree.
type position struct {
	node  *profile.Node
	scope *controlflow.Scope // of the last block: while the next has the same, nothing changes
	// function is the node's function, and home the one that the call led to, before any tail call.
	// Both are nil until the call reaches code that is not folded.
	function, home *profile.Node
	outerLoop      *controlflow.Scope // the innermost that is active in a caller
}

// A frame is a call that has not returned, or a signal whose handler has not.
type frame struct {
	position               // to come back to
	slot     uint64        // where the return address is
	call     *record.Block // nil for a signal
	resumeAt uint64
}

// A callStack follows one thread through the tree.
type callStack struct {
	position
	tree   *profile.Tree
	frames []frame
	parked *parkedStacks

	sp uint64 // after the latest indirect jump or return
}

// These are the scopes of no block. Where the thread has gone will only be clear from the next.
var afterLeap, afterReturn = &controlflow.Scope{}, &controlflow.Scope{}

func newCallStack(tree *profile.Tree) callStack {
	return callStack{position: position{node: tree.Root}, tree: tree}
}

func (s *callStack) clone() *callStack {
	clone := *s
	clone.frames = slices.Clone(s.frames)
	return &clone
}

// charged returns the scope to blame for a miss.
func (s *callStack) charged() *controlflow.Scope {
	if s.outerLoop == nil || s.node.IsLoop() {
		return s.node.Scope
	}
	return s.outerLoop
}

// depart takes the call, return or indirect jump that ends a block, and the stack address concerned.
func (s *callStack) depart(b *record.Block, addr uint64) {
	switch top := len(s.frames) - 1; {
	case b.Ending == record.Calls:
		s.push(addr, b.End, b)
	case b.Ending == record.Leaps && s.function == nil && top >= 0 && s.frames[top].slot == addr:
		// A linker's stub passes the call on.
	case b.Ending == record.Leaps:
		s.scope, s.sp = afterLeap, addr
	case top >= 0 && s.frames[top].slot == addr:
		s.popTo(top)
		s.sp = addr + 8
	default:
		s.scope, s.sp = afterReturn, addr+8
	}
}

func (s *callStack) push(slot, resumeAt uint64, call *record.Block) {
	if top := len(s.frames) - 1; top >= 0 && s.frames[top].slot == slot {
		s.frames = s.frames[:top] // that call only wanted its own address
	} else if top == maxFrames {
		s.frames = s.frames[:0]
	}
	s.frames = append(s.frames, frame{})
	f := &s.frames[len(s.frames)-1]
	f.position, f.slot, f.call, f.resumeAt = s.position, slot, call, resumeAt
	if s.node.IsLoop() {
		s.outerLoop = s.node.Scope
	}
	s.scope, s.function, s.home = nil, nil, nil
}

// arrive moves to the node of a block whose scope is not that of the last.
func (s *callStack) arrive(b *record.Block) {
	leapt := s.scope == afterLeap || s.scope == afterReturn
	if leapt {
		s.settle(b)
	}
	if s.scope = b.Scope; b.Scope == nil {
		return
	}
	if root := b.Scope.Graph.Root; s.function == nil || s.function.Scope != root {
		s.enterFunction(root, b.Start-b.Bias == root.Header, leapt)
	}
	switch present := s.node.Scope; {
	case present == b.Scope:
	case present.Parent == b.Scope:
		s.node = s.node.Parent
	default:
		for !s.node.Scope.Encloses(b.Scope) {
			s.node = s.node.Parent
		}
		s.node = s.enterLoops(b.Scope)
	}
}

func (s *callStack) enterFunction(root *controlflow.Scope, isAtEntry, leapt bool) {
	caller := s.node
	switch {
	case s.function == nil:
	case !isAtEntry && s.home.Scope == root:
		s.node, s.function = s.home, s.home
		return
	case leapt:
		caller = s.home // the handlers of an interpreter go on to each other in every order
	default:
		caller = s.function
	}
	s.node = s.tree.Child(caller, root)
	if s.function = s.node; s.home == nil {
		s.home = s.node
	}
	if isAtEntry || s.node.Entries == 0 {
		s.node.Entries++
	}
}

// enterLoops returns the node of a scope within that of the present node.
func (s *callStack) enterLoops(scope *controlflow.Scope) *profile.Node {
	if scope == s.node.Scope {
		return s.node
	}
	loop := s.tree.Child(s.enterLoops(scope.Parent), scope)
	loop.Entries++
	return loop
}
