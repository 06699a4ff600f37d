package replay

import (
	"math/bits"

	"golang.org/x/arch/x86/x86asm"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

func (m *machine) calculate() (done bool) {
	switch m.in.op {
	case x86asm.ADD, x86asm.ADC, x86asm.SUB, x86asm.SBB, x86asm.CMP:
		m.addOrSubtract()
	case x86asm.AND, x86asm.TEST, x86asm.OR, x86asm.XOR:
		m.combineBits()
	case x86asm.INC, x86asm.DEC:
		before := m.flags
		m.set(0, m.sum(m.get(0), exactly(1), 0, m.in.op == x86asm.DEC))
		// A branch on the carry that these leave alone is rare, and its doubt is not worth keeping.
		m.flags.carry = before.carry
	case x86asm.NEG:
		m.set(0, m.sum(exactly(0), m.get(0), 0, true))
	case x86asm.NOT:
		a := m.get(0)
		m.set(0, value{^a.bits, a.doubt})
	case x86asm.SHL, x86asm.SHR, x86asm.SAR, x86asm.ROL, x86asm.ROR:
		m.shift()
	case x86asm.IMUL, x86asm.MUL:
		m.multiply()
	case x86asm.DIV, x86asm.IDIV:
		m.divide()
	default:
		return false
	}
	return true
}

func (m *machine) addOrSubtract() {
	op, a, b := m.in.op, m.get(0), m.get(1)
	if (op == x86asm.SUB || op == x86asm.SBB) && m.in.args[0] == m.in.args[1] {
		a, b = exactly(0), exactly(0)
	}
	var carry uint64
	if op == x86asm.ADC || op == x86asm.SBB {
		carry, b.doubt = bit(m.flags.carry), max(b.doubt, m.flags.doubt)
	}
	if result := m.sum(a, b, carry, op != x86asm.ADD && op != x86asm.ADC); op != x86asm.CMP {
		m.set(0, result)
	}
}

// sum works in the high bits of a word, where the carry and the sign are those of any size.
func (m *machine) sum(a, b value, carry uint64, subtract bool) value {
	size := m.size(0)
	spare := 64 - 8*size
	x, y := a.bits<<spare, b.bits<<spare
	operate := bits.Add64
	if subtract {
		operate = bits.Sub64
	}
	partial, firstOut := operate(x, y, 0)
	total, secondOut := operate(partial, carry<<spare, 0)
	if subtract {
		y = ^y
	}
	result := value{total >> spare, max(a.doubt, b.doubt)}
	m.flags = flagsFrom(result, size)
	m.flags.carry, m.flags.overflow = firstOut|secondOut != 0, int64((x^total)&(y^total)) < 0
	return result
}

func (m *machine) combineBits() {
	a, b := m.get(0), m.get(1)
	result := value{a.bits & b.bits, max(a.doubt, b.doubt)}
	switch op := m.in.op; {
	case op == x86asm.XOR && m.in.args[0] == m.in.args[1]:
		result = exactly(0)
	case op == x86asm.XOR:
		result.bits = a.bits ^ b.bits
	case op == x86asm.OR:
		result.bits = a.bits | b.bits
	}
	if m.flags = flagsFrom(result, m.size(0)); m.in.op != x86asm.TEST {
		m.set(0, result)
	}
}

func (m *machine) shift() {
	size, a, count := m.size(0), m.get(0), m.get(1)
	if m.in.Opcode&^1 == 0xd0 {
		count = exactly(1)
	}
	width := uint64(8 * size)
	by := count.bits % max(width, 32)
	result := value{doubt: max(a.doubt, count.doubt)}
	var carry uint64
	switch m.in.op {
	case x86asm.SHL:
		result.bits, carry = a.bits<<by, a.bits>>(width-by)
	case x86asm.SHR:
		result.bits, carry = a.bits>>by, a.bits>>(by-1)
	case x86asm.SAR:
		signed := int64(a.signed(size).bits)
		result.bits, carry = uint64(signed>>by), uint64(signed>>(by-1))
	case x86asm.ROL:
		result.bits = a.bits<<(by%width) | a.bits>>(width-by%width)
	default:
		result.bits = a.bits>>(by%width) | a.bits<<(width-by%width)
	}
	switch m.set(0, result); {
	case m.in.op == x86asm.ROL, m.in.op == x86asm.ROR, count.doubt != none:
		m.flags.doubt = unknown
	case by > 0:
		m.flags = flagsFrom(result, size)
		m.flags.carry = carry&1 != 0
	}
}

func (m *machine) multiply() {
	size := m.size(0)
	var a, b value
	switch {
	case m.in.args[2] != nil:
		a, b = m.get(1), m.get(2)
	case m.in.args[1] != nil:
		a, b = m.get(0), m.get(1)
	default:
		a, b = m.registers[x86.RAX].cut(size), m.get(0)
	}
	isSigned := m.in.op == x86asm.IMUL
	if isSigned {
		a, b = a.signed(size), b.signed(size)
	}
	high, low := bits.Mul64(a.bits, b.bits)
	if isSigned {
		high -= bit(a.isNegative(8))*b.bits + bit(b.isNegative(8))*a.bits
	}
	if size < 8 {
		high = low >> (8 * size)
	}
	doubt := max(a.doubt, b.doubt)
	if m.flags.doubt = unknown; m.in.args[1] != nil {
		m.set(0, value{low, doubt})
	} else {
		m.setPair(size, value{low, doubt}, value{high, doubt})
	}
}

// divide knows only dividends that fit the low register, which are all that compilers produce.
func (m *machine) divide() {
	size := m.size(0)
	low, high, divisor := m.registers[x86.RAX].cut(size), m.getSlot(highHalf(size)), m.get(0)
	doubt := max(low.doubt, high.doubt, divisor.doubt)
	quotient, remainder := anything, anything
	switch x, y := int64(low.signed(size).bits), int64(divisor.signed(size).bits); {
	case doubt != none:
		quotient.doubt, remainder.doubt = doubt, doubt
	case y == 0:
	case m.in.op == x86asm.DIV && high.bits == 0:
		quotient, remainder = exactly(low.bits/divisor.bits), exactly(low.bits%divisor.bits)
	case m.in.op == x86asm.IDIV && int64(high.signed(size).bits) == x>>63:
		quotient, remainder = exactly(uint64(x/y)), exactly(uint64(x%y))
	}
	m.flags.doubt = unknown
	m.setPair(size, quotient, remainder)
}

func (m *machine) setPair(size int, low, high value) {
	m.setSlot(slot{int(x86.RAX), size, 0}, low)
	m.setSlot(highHalf(size), high)
}

// highHalf is where a product continues, and where a remainder goes.
func highHalf(size int) slot {
	if size == 1 {
		return slot{int(x86.RAX), 1, 8}
	}
	return slot{int(x86.RDX), size, 0}
}
