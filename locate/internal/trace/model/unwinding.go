package model

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

const (
	// largestFrame is how far below a return address the stack pointer is taken to be in the same frame.
	largestFrame = 1 << 20
	// A scheduler makes at most switchDepth calls between leaving one coroutine and resuming another.
	switchDepth    = 16
	maxParkedDepth = 512
	maxParkedSlots = 1 << 18
	// maxParkedFrames counts each stack once for each call that it can be resumed from.
	maxParkedFrames = 1 << 22
)

// parkedStacks are the call stacks that threads have left. A coroutine is resumed by a return from
// one of its last calls, perhaps on another thread.
type parkedStacks struct {
	bySlot map[uint64][]frame // of the last frame
	frames int
	// latest is by where the last call returns to. It stands in for a stack that Go shrank while parked.
	latest map[uint64][]frame
}

func (p *parkedStacks) park(frames []frame, from int) {
	if p.bySlot == nil || p.frames > maxParkedFrames || len(p.bySlot) > maxParkedSlots {
		*p = parkedStacks{bySlot: map[uint64][]frame{}, latest: map[uint64][]frame{}}
	}
	left := len(frames) - from
	frames = slices.Clone(frames[max(0, len(frames)-maxParkedDepth):])
	for end := len(frames); end > max(0, len(frames)-min(left, switchDepth)); end-- {
		slot := frames[end-1].slot
		p.frames += end - len(p.bySlot[slot])
		p.bySlot[slot], p.latest[frames[end-1].resumeAt] = frames[:end], frames[:end]
	}
}

// take returns the stack whose last call returns from a slot to an address, or nil.
func (p *parkedStacks) take(slot, resumeAt uint64) []frame {
	frames := p.bySlot[slot]
	if frames == nil || frames[len(frames)-1].resumeAt != resumeAt {
		return nil
	}
	delete(p.bySlot, slot)
	p.frames -= len(frames)
	return frames
}

// settle finds the frame that a thread is in after an indirect jump, or a return that was not from
// the latest call: a switch or tail call, longjmp, an exception, or a change of stacks.
func (s *callStack) settle(b *record.Block) {
	top, hasReturned := ^uint64(0), s.scope == afterReturn
	if len(s.frames) > 0 {
		top = s.frames[len(s.frames)-1].slot
	}
	isInFrame := !hasReturned && s.sp <= top && (top-s.sp < largestFrame || len(s.frames) == 0)
	if isInFrame && (s.sp == top || b.Scope != nil && s.holds(b)) || s.resume(s.sp-8, b.Start) {
		return
	}
	if b.File != nil && b.File.IsGo() {
		s.switchGoroutine(b)
		return
	}
	if isInFrame {
		return
	}
	if i := s.frameLeftFor(b); i >= 0 {
		s.parked.park(s.frames, i)
		s.popTo(i)
	} else if !hasReturned || b.Scope != nil && !s.holds(b) {
		s.switchTo(nil)
	}
}

// switchTo parks the stack, and returns from the last call of another. Without one it starts afresh.
func (s *callStack) switchTo(frames []frame) {
	s.parked.park(s.frames, 0)
	s.position, s.frames = position{node: s.tree.Root}, append(s.frames[:0], frames...)
	if len(frames) > 0 {
		s.popTo(len(frames) - 1)
	}
}

func (p *position) holds(b *record.Block) bool {
	return p.function != nil && p.function.Scope == b.Scope.Graph.Root
}

// popTo goes back to where the frame with the given index was called from.
func (s *callStack) popTo(index int) {
	s.position, s.frames = s.frames[index].position, s.frames[:index]
}

// resume reports whether control has come back to just after a call that is outstanding, on this
// stack or a parked one, and if so goes there.
func (s *callStack) resume(slot, at uint64) bool {
	for i := len(s.frames) - 1; i >= max(0, len(s.frames)-switchDepth); i-- {
		if f := &s.frames[i]; f.resumeAt == at && f.slot == slot {
			s.popTo(i)
			return true
		}
	}
	parked := s.parked.take(slot, at)
	if parked != nil {
		s.switchTo(parked)
	}
	return parked != nil
}

// switchGoroutine starts a goroutine, or resumes one whose stack has moved, so that only the return
// addresses still match.
func (s *callStack) switchGoroutine(b *record.Block) {
	frames := s.parked.latest[b.Start]
	for i := len(s.frames) - 1; i >= max(0, len(s.frames)-switchDepth); i-- {
		if s.frames[i].resumeAt == b.Start {
			frames, s.frames = slices.Clone(s.frames[:i+1]), s.frames[:0]
			break
		}
	}
	if frames == nil && s.scope == afterReturn && (b.Scope == nil || s.holds(b)) {
		return
	}
	s.switchTo(frames)
	for i := range s.frames {
		s.frames[i].slot += s.sp - 8 - frames[len(frames)-1].slot
	}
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
	return found
}

// enterHandler makes a signal's handler a callee of what it interrupted.
func (s *callStack) enterHandler(e record.Event) {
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
		s.popTo(i)
		s.sp = e.SP
		if e.PC != f.resumeAt && e.SP == f.slot {
			s.push(f.slot, f.resumeAt, &record.Block{})
		}
		return
	}
}
