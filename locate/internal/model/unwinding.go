package model

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/record"
)

const (
	maxParkedFrames = 1 << 17
	// largestFrame is how far below a return address the stack pointer is taken to be in the same frame.
	largestFrame = 1 << 20
)

// parkedFrames are the calls on stacks that threads have left, by the place of their return address.
// A coroutine is resumed by returning from one of them.
type parkedFrames map[uint64]frame

// settle finds the frame that a thread is in after an indirect jump, or a return that was not from
// the latest call: a switch or tail call, longjmp, an exception, or a change of stacks.
func (s *callStack) settle(b *record.Block) {
	slot := ^uint64(0)
	if len(s.frames) > 0 {
		slot = s.frames[len(s.frames)-1].slot
	}
	isInFrame := !s.hasReturned && s.sp <= slot && (slot-s.sp < largestFrame || len(s.frames) == 0)
	if isInFrame && (s.sp == slot || b.Scope != nil && s.holds(b)) {
		return
	}
	if parked, ok := s.parked[s.sp-8]; ok && parked.resumeAt == b.Start && !s.isLive(s.sp-8) {
		delete(s.parked, parked.slot)
		s.unwind(0)
		s.position = parked.position
		return
	}
	if isInFrame {
		return
	}
	if i := s.frameLeftFor(b); i >= 0 {
		s.unwind(i)
	} else if !s.hasReturned || b.Scope != nil && !s.holds(b) {
		s.unwind(0)
		s.position = position{node: s.tree.Root}
	}
}

func (p *position) holds(b *record.Block) bool {
	return p.function != nil && p.function.Scope == b.Scope.Graph.Root
}

// isLive reports whether a frame on the thread's own stack has the given slot.
func (s *callStack) isLive(slot uint64) bool {
	for _, f := range slices.Backward(s.frames) {
		if f.slot >= slot {
			return f.slot == slot
		}
	}
	return false
}

// frameLeftFor returns the index of the call from the function in which control has landed, or -1.
func (s *callStack) frameLeftFor(b *record.Block) int {
	found := -1
	for i, f := range slices.Backward(s.frames) {
		isBelow := f.slot < s.sp
		switch {
		case isBelow && s.sp-f.slot <= largestFrame && (b.Scope == nil || f.holds(b)):
			found = i
		case found >= 0 && !isBelow:
			return found
		}
	}
	if found >= 0 {
		return found
	}
	// Go moves a stack to grow it, so that only the return addresses still match.
	for i, f := range slices.Backward(s.frames) {
		if f.resumeAt == b.Start {
			return i
		}
	}
	return -1
}

// unwind goes back to where the frame with the given index was called from, if there is one.
func (s *callStack) unwind(index int) {
	if len(s.parked) > maxParkedFrames {
		clear(s.parked)
	}
	for _, f := range s.frames[index:] {
		s.parked[f.slot] = f
	}
	if index < len(s.frames) {
		s.position, s.frames = s.frames[index].position, s.frames[:index]
	}
}

// enterHandler makes a signal's handler a callee of what it interrupted.
func (s *callStack) enterHandler(e record.Event) {
	if s.scope == unsettled {
		s.scope = nil // where the jump led is lost, and the next return puts that right
	}
	s.push(e.SP-8, e.PC, nil)
	s.push(e.HandlerSP, 0, &record.Block{})
}

// leaveHandler goes back to what was interrupted. If the handler has slipped a call in there, as
// Go's does to preempt, the signal's frame stays on as that call's.
func (s *callStack) leaveHandler(e record.Event) {
	for i, f := range slices.Backward(s.frames) {
		if f.call != nil {
			continue
		}
		s.position, s.frames = f.position, s.frames[:i]
		if e.PC != f.resumeAt && e.SP == f.slot {
			s.push(f.slot, f.resumeAt, &record.Block{})
		}
		return
	}
}
