package lift

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// Condition is a test of the flags, or of the count in RCX.
type Condition uint8

// The conditions. Each odd one is the opposite of the one before, and those of the flags are
// numbered as the processor encodes them.
const (
	Overflow Condition = iota
	NoOverflow
	Below
	NotBelow
	Equal
	NotEqual
	NotAbove
	Above
	Negative
	NotNegative
	Parity
	NoParity
	Less
	NotLess
	NotGreater
	Greater
	CountIsZero
	CountIsNotZero
	// Aborted is the way out of a transaction that fails, at some later time.
	Aborted
	NotAborted
	Undescribed
)

// Positive returns the even condition of a pair, and whether c is its opposite.
func (c Condition) Positive() (positive Condition, isOpposite bool) { return c &^ 1, c&1 != 0 }

// ConditionOf returns when a Branch is taken, once its operations are done.
func ConditionOf(in *x86.Inst) Condition {
	switch {
	case in.IsTransactionBegin():
		return Aborted
	case !in.IsCountedBranch():
		return encodedCondition(in)
	case in.Is(x86.Jrcxz) && !in.Mem.Addr32:
		return CountIsZero
	case in.Is(x86.Loop):
		return CountIsNotZero
	}
	return Undescribed
}

func encodedCondition(in *x86.Inst) Condition { return Condition(in.Opcode & 15) }

// TargetOf returns where an IndirectJump or IndirectCall finds its target.
func TargetOf(in *x86.Inst) Operand { return rm(in, WordSize) }

// transfer adds what an instruction does beside passing control on.
func (ops *Ops) transfer(in *x86.Inst) {
	switch {
	case in.Flow == x86.Syscall:
		ops.forget(whole(x86.RCX))
		ops.forget(whole(x86.R11))
	case in.Is(x86.RetAndRelease):
		ops.forget(whole(x86.RSP))
	case in.Is(x86.Loop), in.Is(x86.Loope), in.Is(x86.Loopne):
		count := counter(in)
		ops.add(Op{Kind: Subtract, To: count, A: count, B: constant(1, count.Size)})
	}
}

// counter returns what a loop or a repeated string instruction counts down.
func counter(in *x86.Inst) Operand {
	if in.Mem.Addr32 {
		return register(x86.RCX, 4)
	}
	return whole(x86.RCX)
}
