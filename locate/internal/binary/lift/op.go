// Package lift is the one description of what an x86-64 instruction does. It turns an instruction
// into a few micro-operations, which static analysis, the replay of a sample and the search for an
// epilogue each interpret over values of their own. None of them looks at an opcode.
//
// The integer instructions that compilers use for addresses and counters are described exactly.
// Of any other it is said only which memory it touches, and which registers and flags it may
// change. Vector registers, and all flags but carry, zero, sign and overflow, are left out.
//
// A transfer of control is no operation. It is the instruction's Flow, with [ConditionOf] and
// [TargetOf], and includes the push or pop of a return address and whatever the kernel does.
package lift

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// Op is a micro-operation. It reads A and B, and then writes To and Upper. It works at the size
// of A, and its result is cut to the size of To.
type Op struct {
	Kind      Kind
	Flags     FlagRule
	Condition Condition // of Select and Test
	Clock     x86.Clock // of ReadTimer

	To, Upper, A, B Operand
}

// ShiftModulus is the least count at which a shift starts again from 0.
func (op *Op) ShiftModulus() int { return max(32, 8*int(op.A.Size)) }

// Kind is what an Op does.
type Kind uint8

// The kinds.
const (
	Move   Kind = iota // To = A, widened with zeros
	Extend             // To = A, widened with its sign
	Select             // To = B if the condition holds, or else A
	Test               // To = 1 if the condition holds, or else 0
	Push               // A goes onto the stack
	Pop                // To comes off the stack

	Add // To = A + B, and likewise for those that follow
	AddWithCarry
	Subtract
	SubtractWithBorrow
	And
	Or
	Xor
	Multiply
	ShiftLeft // by B modulo Op.ShiftModulus; by 0 the flags stay
	ShiftRight
	ShiftRightSigned
	RotateLeft
	RotateRight
	Negate // To = -A
	Not    // To = ^A

	MultiplyWide // Upper and To = the halves of A * B
	MultiplyWideSigned
	Divide // To and Upper = the quotient and remainder of the halves Upper and A, divided by B
	DivideSigned

	Forget      // To becomes something that is not described
	ForgetFlags // and so do the flags
	Touch       // the memory operand is read or prefetched, and what becomes of it is not described
	Scan        // a stretch of memory is read
	Fill        // B bytes at the address in A become something that is not described

	Flush     // the line of the memory operand may leave the cache
	Fence     // later instructions wait for earlier ones
	ReadTimer // Upper and To = the halves of the time
)

// FlagRule is what an Op does to the flags.
type FlagRule uint8

// The rules.
const (
	KeepsFlags FlagRule = iota
	SetsFlags           // from its result, as the processor does
	SetsFlagsButCarry
)

// Operand is something that an Op reads or writes.
type Operand struct {
	Place Place
	Reg   x86.Reg
	Size  uint16 // in bytes
	Value int64  // of a Constant
}

// Place is where an Operand is.
type Place uint8

// The places.
const (
	// Nowhere takes a result that is wanted only for its flags.
	Nowhere Place = iota
	// Register is the low bytes of Reg. To write four clears the rest, and to write fewer does not.
	Register
	HighByte // the second byte of Reg, such as AH
	Memory   // at the instruction's memory operand, by the registers as they are at that point
	Address  // of the instruction's memory operand
	Constant
	Temporary // holds a value from one Op of an instruction to a later one
	Unknown   // gives a value that is not described
)

// InRegister reports whether the operand is a general register, or part of one.
func (o Operand) InRegister() bool { return o.Place == Register || o.Place == HighByte }

// Ops are the operations of one instruction, in order.
type Ops []Op

// Written returns the general registers that the operations may change.
func (ops Ops) Written() (set x86.RegSet) {
	for i := range ops {
		op := &ops[i]
		if op.To.InRegister() {
			set = set.With(op.To.Reg)
		}
		if op.Upper.InRegister() {
			set = set.With(op.Upper.Reg)
		}
		if op.Kind == Push || op.Kind == Pop {
			set = set.With(x86.RSP)
		}
	}
	return set
}
