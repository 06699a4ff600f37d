package space

import (
	"errors"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/unwind"
)

const maxFrames = 1024

// Frame is one active call.
type Frame struct {
	*Place
	// Registers are those of the innermost frame, and of the others as they will be on return.
	// Without a copy of the stack none of the others is known.
	Registers perf.Registers
}

// Stack is the calls that led to a sample.
type Stack struct {
	Frames    []Frame // innermost first
	Memory    unwind.Stack
	Truncated bool // the outermost calls lay beyond the copy of the stack
}

// Unwind sets stack to the user-mode part of a sample. It has no frame if nothing tells where a
// sample in the kernel came from.
func (s *Space) Unwind(sample *perf.Sample, stack *Stack) {
	*stack = Stack{Frames: stack.Frames[:0]}
	switch {
	case sample.Registers != nil:
		stack.Frames = append(stack.Frames, Frame{s.At(sample.Registers.PC), *sample.Registers})
	case sample.InUser:
		stack.Frames = append(stack.Frames, Frame{Place: s.At(sample.IP)})
	case len(sample.Callers) > 0:
		stack.Frames = append(stack.Frames, Frame{Place: s.At(sample.Callers[0])})
	default:
		return
	}
	if sample.Registers != nil && sample.Registers.Known.Has(x86.RSP) && len(sample.Stack) > 0 {
		stack.Memory = unwind.Stack{Start: sample.Registers.General[x86.RSP], Data: sample.Stack}
		s.followRules(stack)
	} else if len(sample.Callers) > 0 {
		s.followChain(stack, sample.Callers[1:])
	}
}

func (s *Space) followRules(stack *Stack) {
	for len(stack.Frames) < maxFrames {
		callee := &stack.Frames[len(stack.Frames)-1]
		rule := callee.unwindRule()
		registers, err := rule.Caller(&callee.Registers, stack.Memory)
		if err != nil {
			stack.Truncated = errors.Is(err, unwind.ErrTruncated) && rule != unwind.FramePointer
			return
		}
		caller := s.place(placeKey{registers.PC, !rule.Interrupted})
		if caller.Mapping == nil || rule.Guessed && !caller.isPlausibleReturn() {
			return
		}
		stack.Frames = append(stack.Frames, Frame{caller, registers})
	}
	stack.Truncated = true
}

// followChain takes what the kernel found by frame pointers, for as long as it makes sense: code
// without them makes it skip a caller, or run into nonsense.
func (s *Space) followChain(stack *Stack, returns []uint64) {
	for _, addr := range returns[:min(len(returns), maxFrames)] {
		caller := s.Before(addr)
		if !caller.isPlausibleReturn() {
			return
		}
		stack.Frames = append(stack.Frames, Frame{Place: caller})
	}
}
