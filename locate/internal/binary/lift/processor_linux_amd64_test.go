package lift_test

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/cputest"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// The values that the operations give are checked through their interpreters.
func TestProcessorChangesNothingElse(t *testing.T) {
	const trials = 8000
	var ops lift.Ops
	opcodes := map[x86.Code]bool{}
	for trial := range cputest.Trials(t, cputest.Everything, trials) {
		in, before, after := &trial.Inst, &trial.Before, &trial.After
		ops.Lift(in)
		opcodes[in.Code()] = true

		written := ops.Written()
		if in.Flow != x86.Next && in.Stack != 0 {
			written = written.With(x86.RSP)
		}
		for r := range x86.Reg(len(before.General)) {
			if !written.Has(r) && before.General[r] != after.General[r] {
				t.Errorf("%v changes %v", trial, r)
			}
		}
		if changed := (before.Flags ^ after.Flags) & keptFlags(ops); changed != 0 {
			t.Errorf("%v changes the flags %#x", trial, changed)
		}
		if in.Flow == x86.Next && after.PC != in.End() {
			t.Errorf("%v is %d bytes long", trial, after.PC-in.Addr)
		}
		for at := range before.Window {
			if before.Window[at] != after.Window[at] && !mayWrite(in, ops, before, before.WindowStart+uint64(at)) {
				t.Errorf("%v changes byte %d of the window", trial, at)
				break
			}
		}
	}
	if len(opcodes) < 300 {
		t.Errorf("only %d opcodes were tried", len(opcodes))
	}
}

func keptFlags(ops lift.Ops) uint64 {
	kept := uint64(x86.CarryFlag | x86.ZeroFlag | x86.SignFlag | x86.OverflowFlag)
	for _, op := range ops {
		switch {
		case op.Kind == lift.ForgetFlags, op.Flags == lift.SetsFlags:
			kept = 0
		case op.Flags == lift.SetsFlagsButCarry:
			kept &= x86.CarryFlag
		}
	}
	return kept
}

func mayWrite(in *x86.Inst, ops lift.Ops, before *cputest.State, addr uint64) bool {
	registers := before.General
	isPushed := func(size uint16) bool { return registers[x86.RSP]-addr-1 < uint64(size) }
	for _, op := range ops {
		switch op.Kind {
		case lift.Push:
			return isPushed(op.A.Size)
		case lift.Pop:
			registers[x86.RSP] += uint64(op.To.Size)
		case lift.Fill:
			return addr-registers[op.A.Reg] < max(1, registers[x86.RCX])*uint64(in.Mem.Size)
		}
		if op.To.Place == lift.Memory {
			return addr-addressOf(in.Mem, registers) < uint64(op.To.Size)
		}
	}
	return (in.Flow == x86.Call || in.Flow == x86.IndirectCall) && isPushed(lift.WordSize)
}

func addressOf(m x86.Memory, registers [16]uint64) uint64 {
	addr := registers[m.Base] + uint64(m.Disp)
	if m.Index != x86.NoReg {
		addr += registers[m.Index] * uint64(m.Scale)
	}
	return addr
}
