package replay

import (
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const highByteShift = 8

// get reads an operand, widened with zeros.
func (m *machine) get(o lift.Operand) value {
	switch o.Place {
	case lift.Register:
		return m.registers[o.Reg].cut(o.Size)
	case lift.HighByte:
		whole := m.registers[o.Reg]
		return value{whole.bits >> highByteShift, whole.doubt}.cut(1)
	case lift.Memory:
		return m.load(m.recordAccess(Load), o.Size)
	case lift.Address:
		return m.address()
	case lift.Constant:
		return exactly(uint64(o.Value)).cut(o.Size)
	case lift.Temporary:
		return m.temporary
	}
	return anything
}

func (m *machine) set(o lift.Operand, v value) {
	const leastThatClears = 4
	switch {
	case o.Place == lift.Register && o.Size >= leastThatClears:
		m.setRegister(o.Reg, v.cut(o.Size))
	case o.Place == lift.Register:
		m.setPart(o, v, 0)
	case o.Place == lift.HighByte:
		m.setPart(o, v, highByteShift)
	case o.Place == lift.Memory:
		m.store(m.recordAccess(Store), o.Size, v)
	case o.Place == lift.Temporary:
		m.temporary = v
	}
}

// setPart leaves the rest of a register as it is.
func (m *machine) setPart(o lift.Operand, v value, shift int) {
	whole := m.registers[o.Reg]
	part := maskOf(o.Size) << shift
	m.setRegister(o.Reg, value{whole.bits&^part | v.bits<<shift&part, max(whole.doubt, v.doubt)})
}

func (m *machine) setRegister(r x86.Reg, v value) {
	m.registers[r] = v
	m.written = m.written.With(r)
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

// recordAccess lists a use of the memory operand, and returns its address.
func (m *machine) recordAccess(kind Kind) value {
	addr := m.address()
	m.record(kind, addr, uint64(m.in.Mem.Size))
	return addr
}

func (m *machine) load(addr value, size uint16) value {
	if addr.doubt != none {
		return anything
	}
	return m.memory.load(addr.bits, int(size))
}

// store takes a write to an unknown place to miss the counters and pointers that matter.
func (m *machine) store(addr value, size uint16, v value) {
	if addr.doubt == none {
		m.memory.store(addr.bits, int(size), v)
	}
}

func (m *machine) push(v value, size uint16) {
	top := m.registers[x86.RSP].plus(-int64(size))
	m.setRegister(x86.RSP, top)
	m.store(top, size, v)
}

func (m *machine) pop(size uint16) value {
	top := m.registers[x86.RSP]
	m.setRegister(x86.RSP, top.plus(int64(size)))
	return m.load(top, size)
}
