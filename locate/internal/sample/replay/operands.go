package replay

import (
	"golang.org/x/arch/x86/x86asm"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// An instruction is decoded twice: x86 is right about every length and memory operand, and x86asm
// names the operation and the registers of the older instructions.
type instruction struct {
	x86.Inst
	op    x86asm.Op // 0 where x86asm is not to be trusted
	args  x86asm.Args
	place *space.Place
	bias  uint64 // the process's addresses less those in Inst

	successor *instruction // the latest, which spares most look-ups
}

// fetch returns nil where there is no code to be had.
func (m *machine) fetch(pc uint64) *instruction {
	if last := m.in; last != nil && last.successor != nil && last.successor.Addr+last.successor.bias == pc {
		return last.successor
	}
	in, ok := m.code[pc]
	if ok {
		if m.in != nil {
			m.in.successor = in
		}
		return in
	}
	place := m.space.At(pc)
	var code []byte
	if place.Block != nil {
		code = place.Block.Code[place.Addr-place.Block.Start:]
	} else if place.Binary != nil {
		code = place.Binary.File.Read(place.Addr, x86.MaxLen)
	}
	if in = decode(code, place.Addr); in != nil {
		in.place, in.bias = place, pc-place.Addr
	}
	m.code[pc] = in
	return in
}

func decode(code []byte, addr uint64) *instruction {
	decoded, err := x86.Decode(code, addr)
	if err != nil {
		return nil
	}
	in := &instruction{Inst: decoded}
	if in.Encoding == x86.Legacy {
		if named, err := x86asm.Decode(code[:in.Len], 64); err == nil && named.Len == int(in.Len) {
			in.op, in.args = named.Op, named.Args
		}
	}
	return in
}

func (m *machine) address() value {
	operand := &m.in.Mem
	if operand.Segment != 0 || m.in.Class == x86.Gather {
		return anything
	}
	addr := exactly(uint64(operand.Disp))
	if operand.Base == x86.RIP {
		addr.bits += m.in.bias
	} else if operand.Base != x86.NoReg {
		addr = m.registers[operand.Base].plus(operand.Disp)
	}
	if operand.Index != x86.NoReg {
		index := m.registers[operand.Index]
		addr = value{addr.bits + index.bits*uint64(operand.Scale), max(addr.doubt, index.doubt)}
	}
	if operand.Addr32 {
		return addr.cut(4)
	}
	return addr
}

// size returns that of an operand in bytes.
func (m *machine) size(arg int) int {
	if s, ok := slotOf(m.in.args[arg]); ok {
		return s.size
	}
	if m.in.HasMem {
		return min(int(m.in.Mem.Size), 8)
	}
	return 8
}

func (m *machine) get(arg int) value {
	switch operand := m.in.args[arg].(type) {
	case x86asm.Imm:
		return exactly(uint64(m.in.Imm))
	case x86asm.Mem:
		return m.loadOperand()
	default:
		if s, ok := slotOf(operand); ok {
			return m.getSlot(s)
		}
	}
	return anything
}

func (m *machine) set(arg int, v value) {
	if s, ok := slotOf(m.in.args[arg]); ok {
		m.setSlot(s, v)
	} else if _, ok := m.in.args[arg].(x86asm.Mem); ok {
		m.storeOperand(v)
	}
}

func (m *machine) getSlot(s slot) value {
	whole := m.registers[s.index]
	return value{whole.bits >> s.shift, whole.doubt}.cut(s.size)
}

func (m *machine) setSlot(s slot, v value) {
	if v = v.cut(s.size); s.size < 4 { // the rest of the register stays
		old := m.registers[s.index]
		v = value{old.bits&^((1<<(8*s.size)-1)<<s.shift) | v.bits<<s.shift, max(old.doubt, v.doubt)}
	}
	m.setRegister(x86.Reg(s.index), v)
}

func (m *machine) setRegister(r x86.Reg, v value) {
	if int(r) < len(m.registers) {
		m.registers[r], m.written = v, m.written.With(r)
	}
}

func (m *machine) clobber(registers ...x86.Reg) {
	for _, r := range registers {
		m.setRegister(r, anything)
	}
}

func (m *machine) loadOperand() value {
	addr, size := m.address(), int(m.in.Mem.Size)
	m.record(Load, addr, uint64(size))
	if size > 8 {
		return anything
	}
	return m.load(addr, size)
}

func (m *machine) load(addr value, size int) value {
	if addr.doubt != none {
		return anything
	}
	return m.memory.load(addr.bits, size)
}

func (m *machine) storeOperand(v value) {
	addr, size := m.address(), int(m.in.Mem.Size)
	m.record(Store, addr, uint64(size))
	m.store(addr, size, v)
}

// store takes a write to an unknown place to miss the counters and pointers that matter.
func (m *machine) store(addr value, size int, v value) {
	if addr.doubt == none {
		m.memory.store(addr.bits, size, v)
	}
}

func (m *machine) push(v value) {
	m.setRegister(x86.RSP, m.registers[x86.RSP].plus(-8))
	m.store(m.registers[x86.RSP], 8, v)
}

func (m *machine) pop() value {
	top := m.registers[x86.RSP]
	m.setRegister(x86.RSP, top.plus(8))
	return m.load(top, 8)
}
