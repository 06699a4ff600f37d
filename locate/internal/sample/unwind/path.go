package unwind

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// A path is what some instructions do to the stack, in terms of the registers before them.
type path struct {
	rsp, rbp pointer
	pushed   []pointer
	popped   []savedRegister
	ops      lift.Ops // of the latest instruction
}

// A pointer is an offset from what RSP or RBP held at the start of a path.
type pointer struct {
	base   x86.Reg
	offset int64
}

var lost = pointer{base: x86.NoReg}

func (p pointer) plus(offset int64) pointer {
	if p == lost {
		return lost
	}
	return pointer{p.base, p.offset + offset}
}

func newPath() *path { return &path{rsp: pointer{base: x86.RSP}, rbp: pointer{base: x86.RBP}} }

// apply follows an instruction. A call is taken to leave both pointers as they were.
func (p *path) apply(in *x86.Inst) {
	if in.Flow != x86.Next {
		return
	}
	p.ops.Lift(in)
	for i := range p.ops {
		p.perform(in, &p.ops[i])
	}
}

func (p *path) perform(in *x86.Inst, op *lift.Op) {
	switch {
	case op.Kind == lift.Push:
		p.rsp = p.rsp.plus(-int64(op.A.Size))
		p.pushed = append(p.pushed, p.rsp)
	case op.Kind == lift.Pop:
		p.pop(op.To)
	case op.Kind == lift.Move:
		p.set(op.To, p.get(in, op.A))
	case op.Kind == lift.Add && op.B.Place == lift.Constant:
		p.set(op.To, p.get(in, op.A).plus(op.B.Value))
	case op.Kind == lift.Subtract && op.B.Place == lift.Constant:
		p.set(op.To, p.get(in, op.A).plus(-op.B.Value))
	default:
		p.set(op.To, lost)
	}
}

func (p *path) get(in *x86.Inst, o lift.Operand) pointer {
	switch {
	case o.Place == lift.Register && o.Size == lift.WordSize:
		return p.register(o.Reg)
	case o.Place == lift.Address && in.Mem.Index == x86.NoReg && !in.Mem.Addr32:
		return p.register(in.Mem.Base).plus(in.Mem.Disp)
	}
	return lost
}

func (p *path) register(r x86.Reg) pointer {
	switch r {
	case x86.RSP:
		return p.rsp
	case x86.RBP:
		return p.rbp
	}
	return lost
}

func (p *path) set(o lift.Operand, to pointer) {
	if o.Place != lift.Register {
		return
	}
	if o.Size != lift.WordSize {
		to = lost
	}
	switch o.Reg {
	case x86.RSP:
		p.rsp = to
	case x86.RBP:
		p.rbp = to
	}
}

// pop notes where a register is saved, unless the path itself put it there.
func (p *path) pop(to lift.Operand) {
	slot := p.rsp
	isWhole := to.Place == lift.Register && to.Size == lift.WordSize
	if isWhole && slot != lost && !slices.Contains(p.pushed, slot) {
		p.popped = append(p.popped, savedRegister{to.Reg, place{base: slot.base, offset: slot.offset}})
	}
	p.rsp = slot.plus(int64(to.Size))
	p.set(to, lost)
}
