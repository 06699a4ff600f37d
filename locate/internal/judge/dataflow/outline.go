package dataflow

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// An outline is the inputs and outputs of an instruction that lift does not describe. Sums of
// floating point, atomic additions and comparisons of strings all pass through such.
type outline struct {
	inputs, outputs []lift.Operand
	vectorInputs    []x86.Reg
	vectorOutput    x86.Reg
	setsFlags       bool
	onlyCompares    bool
}

func outlineOf(in *x86.Inst, ops lift.Ops) *outline {
	o := &outline{vectorOutput: x86.NoReg}
	for _, op := range ops {
		switch op.Kind {
		case lift.Touch:
			o.inputs = append(o.inputs, lift.Operand{Place: lift.Memory, Size: in.Mem.Size})
		case lift.Forget:
			o.outputs = append(o.outputs, op.To)
		default:
			o.setsFlags = true
		}
	}
	o.onlyCompares = o.setsFlags && len(o.outputs) == 0
	switch {
	case in.IsVector():
		o.addVectors(in)
	case len(o.outputs) > 0 || o.setsFlags:
		o.addGeneral(in)
	}
	return o
}

func (o *outline) addInput(r x86.Reg) {
	o.inputs = append(o.inputs, lift.Operand{Place: lift.Register, Reg: r})
}

func (o *outline) addVectorInput(r x86.Reg) {
	if r != x86.NoReg {
		o.vectorInputs = append(o.vectorInputs, r)
	}
}

func (o *outline) addGeneral(in *x86.Inst) {
	if !in.HasMem {
		o.addInput(in.RM)
	}
	readsReg := []x86.Code{x86.Xadd8, x86.Xadd, x86.Cmpxchg8, x86.Cmpxchg, x86.ShldByImm, x86.ShrdByImm, x86.MovbeToRM}
	if slices.Contains(readsReg, in.Code()) {
		o.addInput(in.Reg)
	}
}

func (o *outline) addVectors(in *x86.Inst) {
	role := in.VectorRole()
	if role == x86.Stores {
		o.addVectorInput(in.Reg)
		if len(o.outputs) == 0 {
			o.vectorOutput = in.RM
		}
		return
	}
	if len(o.outputs) == 0 && !o.setsFlags {
		o.vectorOutput = in.Reg
	}
	other := in.VVVV
	if in.Encoding == x86.Legacy || o.onlyCompares {
		other = in.Reg
	}
	if role == x86.Cancels && !in.HasMem && other == in.RM {
		return
	}
	switch {
	case in.HasMem:
	case role == x86.TakesGeneral:
		o.addInput(in.RM)
	default:
		o.addVectorInput(in.RM)
	}
	if (role == x86.Combines || role == x86.Cancels) && len(o.outputs) == 0 {
		o.addVectorInput(other)
	}
}
