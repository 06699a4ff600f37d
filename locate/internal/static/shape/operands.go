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
		return cell{x.addressOf(x.in, x.s), origin(x.s.addend(x.in.Mem.Base), x.s.addend(x.in.Mem.Index))}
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
	isTime := content.from != nil && content.from.kind == timerRead
	if !e.isLocal() && !isTime {
		content.from = e
	}
	return content
}

func (x *execution) store(address value, c cell) {
	e := x.access(store, address)
	e.stored = c.value
	x.write(x.s, address, c)
}

func (x *execution) access(kind eventKind, address value) *event {
	e := x.record(kind, x.in, address)
	if base := x.in.Mem.Base; base < registerCount {
		if from := x.s.registers[base].from; from != nil && from.kind == load {
			e.pointer = from
		}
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

// notePointers marks the loads whose results an instruction uses to reach memory.
func notePointers(in *x86.Inst, s *state) {
	if !in.HasMem || in.Class == x86.Padding || in.IsLEA() {
		return
	}
	s.notePointer(in.Mem.Base)
	if in.Class != x86.Gather {
		s.notePointer(in.Mem.Index)
	}
}

func (s *state) notePointer(r x86.Reg) {
	if r < registerCount && s.registers[r].from != nil {
		s.registers[r].from.givesAddress = true
	}
}
