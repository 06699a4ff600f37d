package replay

import (
	"golang.org/x/arch/x86/x86asm"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// execute applies an instruction that leads to the next one.
func (m *machine) execute() {
	switch in := m.in; {
	case in.Class == x86.Flush, in.Class == x86.WriteBack:
		m.record(Flush, m.address(), 1)
	case in.Class == x86.Prefetch:
		m.record(Load, m.address(), 1)
	case in.Class == x86.Timer:
		m.readTimer()
	case in.Class == x86.String:
		m.repeatString()
	case in.Class == x86.Fence:
		if m.record(Fence, anything, 0); in.op == x86asm.CPUID {
			m.clobber(x86.RAX, x86.RBX, x86.RCX, x86.RDX)
		}
	case in.Class == x86.Padding, in.Is(1, 0x1e), in.op == x86asm.PAUSE:
	case !m.move() && !m.calculate():
		m.unmodelled()
	}
}

func (m *machine) move() (done bool) {
	switch in := m.in; in.op {
	case x86asm.MOV, x86asm.MOVZX, x86asm.MOVNTI:
		m.set(0, m.get(1))
	case x86asm.MOVSX, x86asm.MOVSXD:
		m.set(0, m.get(1).signed(m.size(1)))
	case x86asm.LEA:
		m.set(0, m.address())
	case x86asm.XCHG:
		a, b := m.get(0), m.get(1)
		m.set(0, b)
		m.set(1, a)
	case x86asm.PUSH:
		m.push(m.get(0))
	case x86asm.POP:
		m.set(0, m.pop())
	case x86asm.LEAVE:
		m.setRegister(x86.RSP, m.registers[x86.RBP])
		m.setRegister(x86.RBP, m.pop())
	case x86asm.CDQE:
		m.setRegister(x86.RAX, m.registers[x86.RAX].signed(4))
	case x86asm.CWDE:
		m.setRegister(x86.RAX, m.registers[x86.RAX].signed(2).cut(4))
	case x86asm.CDQ, x86asm.CQO:
		size := 4
		if in.Wide {
			size = 8
		}
		low := m.registers[x86.RAX].signed(size)
		m.setRegister(x86.RDX, value{uint64(int64(low.bits) >> 63), low.doubt}.cut(size))
	default:
		return in.op != 0 && in.Map == 1 && m.moveIf()
	}
	return true
}

func (m *machine) moveIf() (done bool) {
	const cmov, set = 0x40, 0x90
	holds, doubt := m.flags.holds(m.in.Opcode)
	switch m.in.Opcode & 0xf0 {
	case cmov:
		kept, moved := m.get(0), m.get(1)
		if doubt != none {
			kept.doubt = max(kept.doubt, moved.doubt, doubt)
		} else if holds {
			kept = moved
		}
		m.set(0, kept)
	case set:
		m.set(0, value{bit(holds), doubt})
	default:
		return false
	}
	return true
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (m *machine) readTimer() {
	name := "rdtsc"
	switch {
	case m.in.Opcode == 0x33:
		name = "rdpmc"
	case m.in.op == x86asm.RDTSCP:
		name = "rdtscp"
		m.record(Fence, anything, 0)
		m.clobber(x86.RCX)
	case m.in.Opcode == 0x01:
		name = "rdpru"
	}
	time := m.readClock(name)
	m.setRegister(x86.RAX, time)
	m.setRegister(x86.RDX, time)
}

func (m *machine) repeatString() {
	size := exactly(uint64(m.in.Mem.Size))
	if m.in.Repeats() {
		size = value{size.bits * m.registers[x86.RCX].bits, m.registers[x86.RCX].doubt}
		m.clobber(x86.RCX)
	}
	m.record(Unseen, anything, 0)
	if _, destination := m.in.StringAccess(); destination == x86.Write {
		m.fill(m.registers[x86.RDI], size)
	} else {
		m.clobber(x86.RAX)
		m.flags.doubt = unknown
	}
	m.clobber(x86.RSI, x86.RDI)
}

// fill notes a write of unknown bytes, and without a size takes it to be of one line.
func (m *machine) fill(addr, size value) {
	if size.doubt != none {
		size = exactly(lineSize)
	}
	if m.record(Store, addr, size.bits); addr.doubt == none {
		m.memory.forget(addr.bits, size.bits)
	}
}

// unmodelled lists the accesses of an instruction, and forgets whatever it may write.
func (m *machine) unmodelled() {
	in := m.in
	if in.HasMem && in.Access&x86.Read != 0 {
		m.loadOperand()
	}
	if in.HasMem && in.Access&x86.Write != 0 {
		m.storeOperand(anything)
	}
	switch in.Stack {
	case x86.Write:
		m.push(anything)
	case x86.Read:
		m.pop()
	}
	if s, ok := slotOf(in.args[0]); ok && in.op != x86asm.BT {
		m.clobber(x86.Reg(s.index))
	}
	m.clobber(otherResults(in)...)
	if !keepsFlags(in) {
		m.flags.doubt = unknown
	}
}

// otherResults knows the general registers that instructions write beside a first operand that
// x86asm names.
func otherResults(in *instruction) []x86.Reg {
	switch in.op {
	case x86asm.CMPXCHG, x86asm.CBW, x86asm.LAHF, x86asm.XLATB:
		return []x86.Reg{x86.RAX}
	case x86asm.CMPXCHG8B, x86asm.CMPXCHG16B, x86asm.XGETBV, x86asm.CWD:
		return []x86.Reg{x86.RAX, x86.RDX}
	case x86asm.XADD:
		return []x86.Reg{in.Reg}
	}
	switch code := int(in.Map)<<8 | int(in.Opcode); {
	case code&^3 == 0x360: // pcmpistri and its like
		return []x86.Reg{x86.RCX}
	case in.op != 0:
	case code == 0x2f3: // blsr and its like
		return []x86.Reg{in.VVVV}
	case code == 0x2f6: // mulx, adcx
		return []x86.Reg{in.Reg, in.VVVV}
	case code&^15 == 0x2f0, code == 0x3f0, code == 0x150, code&^1 == 0x12c, code&^1 == 0x178, code == 0x193, code == 0x1c5, code == 0x1d7:
		return []x86.Reg{in.Reg}
	case code == 0x17e && in.Prefix != 0xf3, code&^3 == 0x314, code == 0x1c7, code == 0x1ae:
		return []x86.Reg{in.RM}
	}
	return nil
}

// keepsFlags knows the vector moves and arithmetic that compilers put between a test and its branch.
func keepsFlags(in *instruction) bool {
	op := in.Opcode
	return in.Map == 1 && (0x10 <= op && op < 0x18 || 0x28 <= op && op < 0x2e || 0x50 <= op && op < 0x80 || op >= 0xd0)
}
