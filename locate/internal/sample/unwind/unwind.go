// Package unwind recovers the registers of a function's caller from its own and a copy of the
// stack. It does not assume frame pointers: a rule comes from the file's unwind table, or else from
// the instructions that lead to the function's return.
package unwind

import (
	"encoding/binary"
	"errors"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// The reasons why a frame has no caller.
var (
	ErrOutermost = errors.New("the outermost frame")
	ErrTruncated = errors.New("the frame lies beyond the copy of the stack")
	ErrUnknown   = errors.New("the frame depends on what is not known")
)

// Stack is a copy of the top of a stack.
type Stack struct {
	Start uint64
	Data  []byte
}

func (s Stack) word(addr uint64) (uint64, error) {
	if at := addr - s.Start; at < uint64(len(s.Data)) && at+8 <= uint64(len(s.Data)) {
		return binary.LittleEndian.Uint64(s.Data[at:]), nil
	}
	if addr < s.Start {
		return 0, ErrUnknown
	}
	return 0, ErrTruncated
}

// Rule says, for one instruction, where the caller's registers are.
type Rule struct {
	// Interrupted means that the caller did not call: a signal stopped it at its PC.
	Interrupted bool
	// Guessed means that no unwind table stands behind the rule, so its result needs checking.
	Guessed bool

	kept          x86.RegSet // the registers that the caller gets back as they are, unless they are saved
	frame         place      // the caller's stack pointer
	returnAddress *place
	saved         []savedRegister
}

// A place is an address: an offset from a register or from the frame, or a DWARF expression.
type place struct {
	base       x86.Reg // NoReg for the frame
	offset     int64
	expression *expression
	isValue    bool // nothing is stored there: the address is itself what is wanted
}

type savedRegister struct {
	register x86.Reg
	place
}

// belowFrame is where a call puts its return address.
var belowFrame = &place{base: x86.NoReg, offset: -lift.WordSize}

// AtEntry returns the rule of a function that has not touched the stack, such as a linker's stub.
func AtEntry(conventions *abi.ABI) *Rule {
	return &Rule{
		Guessed:       true,
		kept:          conventions.Preserved,
		frame:         place{base: x86.RSP, offset: lift.WordSize, isValue: true},
		returnAddress: belowFrame,
	}
}

// FramePointer is the last resort. It does not know where the other registers went.
var FramePointer = &Rule{
	Guessed:       true,
	frame:         place{base: x86.RBP, offset: 2 * lift.WordSize, isValue: true},
	returnAddress: belowFrame,
	saved:         []savedRegister{{x86.RBP, place{base: x86.NoReg, offset: -2 * lift.WordSize}}},
}

// Caller returns the registers as they will be once the function has returned.
func (r *Rule) Caller(callee *perf.Registers, stack Stack) (caller perf.Registers, err error) {
	if r.returnAddress == nil {
		return caller, ErrOutermost
	}
	frame, err := r.frame.read(callee, 0, stack)
	if err != nil {
		return caller, err
	}
	caller.General = callee.General
	caller.Known = callee.Known & r.kept
	caller.PC, err = r.returnAddress.read(callee, frame, stack)
	if err != nil {
		return caller, err
	}
	if !r.Interrupted && frame <= callee.General[x86.RSP] {
		return caller, ErrUnknown
	}
	for _, saved := range r.saved {
		// A slot below the stack pointer has been popped already, which tables often fail to say.
		if value, err := saved.read(callee, frame, stack); err == nil {
			caller.General[saved.register] = value
			caller.Known = caller.Known.With(saved.register)
		}
	}
	caller.General[x86.RSP] = frame
	caller.Known = caller.Known.With(x86.RSP)
	return caller, nil
}

func (p *place) read(registers *perf.Registers, frame uint64, stack Stack) (value uint64, err error) {
	switch {
	case p.expression != nil:
		value, err = p.expression.evaluate(registers, frame, stack)
	case p.base == x86.NoReg:
		value = frame + uint64(p.offset)
	case registers.Known.Has(p.base):
		value = registers.General[p.base] + uint64(p.offset)
	default:
		err = ErrUnknown
	}
	if err != nil || p.isValue {
		return value, err
	}
	return stack.word(value)
}
