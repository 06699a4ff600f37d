package shape

import (
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const maxByte = 0xff

// get reads an operand. Part of a register stands for the whole, unless it is not the lowest part.
func (x *execution) get(o lift.Operand) cell {
	switch o.Place {
	case lift.Register:
		return x.s.registers[o.Reg]
	case lift.HighByte:
		whole := x.s.registers[o.Reg]
		return cell{x.mask(x.shiftRight(whole.value, 8, 64, false), maxByte), whole.from}
	case lift.Memory:
		return x.load(o.Size)
	case lift.Address:
		return cell{x.addressOf(x.in, x.s), derived(combined, x.s.addend(x.in.Mem.Base), x.s.addend(x.in.Mem.Index))}
	case lift.Constant:
		return constant(o.Value).cell()
	case lift.Temporary:
		return x.temporary
	}
	return x.anything().cell()
}

func (x *execution) set(o lift.Operand, c cell) {
	switch o.Place {
	case lift.Register:
		x.s.registers[o.Reg] = c
	case lift.HighByte:
		x.clobber(x.s, o.Reg)
	case lift.Memory:
		x.store(x.addressOf(x.in, x.s), c)
	case lift.Temporary:
		x.temporary = c
	}
}

func (x *execution) load(size uint16) cell {
	if addr, ok := x.judge.linkedAddress(x.in); ok {
		return x.image.plus(int64(addr)).cell()
	}
	address := x.addressOf(x.in, x.s)
	content := x.read(x.s, address)
	if size == 1 && content.isAt(loaded) {
		content.only().bound = maxByte
	}
	e := x.access(load, address)
	if !e.isLocal() && !content.isTime() {
		e.result = newDatum(passed, e, content.from)
		content.from = e.result
	}
	return content
}

func (x *execution) store(address value, c cell) {
	e := x.access(store, address)
	e.stored = c
	isUpdate := c.origin() != nil && c.origin().address == address
	switch {
	case address.varies() == 0 || isUpdate:
		x.noteUse(c, intoVariable)
	default:
		x.noteUse(c, intoArray)
	}
	x.write(x.s, address, c)
}

func (x *execution) access(kind eventKind, address value) *event {
	e := x.record(x.s, kind, x.in, address)
	base := x.s.addend(x.in.Mem.Base).origin()
	if base != nil && base.kind == load {
		e.pointer = base
	}
	return e
}

// addend returns what a register adds to an address: nothing, if there is none.
func (s *state) addend(r x86.Reg) cell {
	if r < registerCount {
		return s.registers[r]
	}
	return cell{}
}

func (w *walker) addressOf(in *x86.Inst, s *state) value {
	m := &in.Mem
	if m.Base == x86.RIP {
		return w.image.plus(m.Disp)
	}
	address := s.addend(m.Base).plus(m.Disp)
	switch {
	case in.Class == x86.Gather:
		return w.add(address, w.anything())
	case m.Index != x86.NoReg:
		return w.add(address, s.registers[m.Index].times(int64(m.Scale)))
	}
	return address
}

// notePointers notes the registers with which an instruction reaches memory.
func (w *walker) notePointers(in *x86.Inst, s *state) {
	if !in.HasMem || in.Class == x86.Padding || in.IsLEA() {
		return
	}
	w.noteUse(s.addend(in.Mem.Base), asAddress)
	if in.Class != x86.Gather {
		w.noteUse(s.addend(in.Mem.Index), asAddress)
	}
}
