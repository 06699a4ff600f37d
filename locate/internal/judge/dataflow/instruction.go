package dataflow

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Instruction is what following one needs to know of it.
type Instruction struct {
	ops     lift.Ops
	outline *outline // in place of operations that do not say where values go

	base, index x86.Reg // of the memory operand
	usesAddress bool
	writes      bool
	branches    bool
	target      lift.Operand // of an indirect jump or call, if that is a register
}

// Describe takes an instruction with its operations, and keeps those.
func Describe(in *x86.Inst, ops lift.Ops) *Instruction {
	described := &Instruction{ops: ops, base: x86.NoReg, index: x86.NoReg, branches: in.Flow == x86.Branch}
	if in.HasMem {
		described.base = in.Mem.Base
		described.index = in.Mem.Index
		described.writes = in.Access&x86.Write != 0
		described.usesAddress = in.Access != 0 || in.Class == x86.Prefetch || in.Flushes()
	}
	isIndirect := in.Flow == x86.IndirectJump || in.Flow == x86.IndirectCall
	if isIndirect && !in.HasMem {
		described.target = lift.TargetOf(in)
	}
	if in.Class == x86.Plain && in.Flow == x86.Next && !slices.ContainsFunc(ops, isExact) {
		described.outline = outlineOf(in, ops)
	}
	return described
}

func isExact(op lift.Op) bool {
	return op.Kind != lift.Touch && op.Kind != lift.Forget && op.Kind != lift.ForgetFlags
}
