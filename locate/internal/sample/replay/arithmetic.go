package replay

import (
	"math/bits"

	"github.com/pinspot/pinspot/locate/internal/binary/lift"
)

// operands reads A and B. A register less itself is the same whatever it holds.
func (m *machine) operands(op *lift.Op) (a, b value) {
	cancels := op.Kind == lift.Subtract || op.Kind == lift.SubtractWithBorrow || op.Kind == lift.Xor
	if cancels && op.A == op.B {
		return exactly(0), exactly(0)
	}
	return m.get(op.A), m.get(op.B)
}

func (m *machine) setFlags(op *lift.Op, f flags) {
	switch op.Flags {
	case lift.SetsFlags:
		m.flags = f
	case lift.SetsFlagsButCarry:
		// A branch on the carry that is left alone is rare, and its doubt is not worth keeping.
		f.carry = m.flags.carry
		m.flags = f
	}
}

func (m *machine) addOrSubtract(op *lift.Op) {
	a, b := m.operands(op)
	var carry uint64
	if op.Kind == lift.AddWithCarry || op.Kind == lift.SubtractWithBorrow {
		carry = bit(m.flags.carry)
		b.doubt = max(b.doubt, m.flags.doubt)
	}
	m.set(op.To, m.sum(op, a, b, carry))
}

// sum works in the high bits of a word, where the carry and the sign are those of any size.
func (m *machine) sum(op *lift.Op, a, b value, carry uint64) value {
	spare := spareBits(op.A.Size)
	x := a.bits << spare
	y := b.bits << spare
	var total, firstOut, secondOut uint64
	if op.Kind == lift.Add || op.Kind == lift.AddWithCarry {
		total, firstOut = bits.Add64(x, y, 0)
		total, secondOut = bits.Add64(total, carry<<spare, 0)
	} else {
		total, firstOut = bits.Sub64(x, y, 0)
		total, secondOut = bits.Sub64(total, carry<<spare, 0)
		y = ^y
	}
	result := value{total >> spare, max(a.doubt, b.doubt)}
	f := flagsFrom(result, op.A.Size)
	f.carry = firstOut|secondOut != 0
	f.overflow = int64((x^total)&(y^total)) < 0
	m.setFlags(op, f)
	return result
}

func (m *machine) combineBits(op *lift.Op) {
	a, b := m.operands(op)
	result := value{doubt: max(a.doubt, b.doubt)}
	switch op.Kind {
	case lift.And:
		result.bits = a.bits & b.bits
	case lift.Or:
		result.bits = a.bits | b.bits
	default:
		result.bits = a.bits ^ b.bits
	}
	m.setFlags(op, flagsFrom(result, op.A.Size))
	m.set(op.To, result)
}

func (m *machine) shift(op *lift.Op) {
	a, count := m.operands(op)
	size := op.A.Size
	by := count.bits & uint64(op.ShiftModulus()-1)
	result := value{doubt: max(a.doubt, count.doubt)}
	var lastOut uint64
	switch op.Kind {
	case lift.ShiftLeft:
		result.bits = a.bits << by
		lastOut = a.bits >> (8*uint64(size) - by)
	case lift.ShiftRight:
		result.bits = a.bits >> by
		lastOut = a.bits >> (by - 1)
	default:
		signed := int64(a.signed(size).bits)
		result.bits = uint64(signed >> by)
		lastOut = uint64(signed >> (by - 1))
	}
	m.set(op.To, result)
	if by > 0 || count.doubt != none {
		f := flagsFrom(result, size)
		f.carry = lastOut&1 != 0
		f.overflow = by == 1 && f.sign != a.isNegative(size) // it is defined for no other count
		m.setFlags(op, f)
	}
}

func (m *machine) rotate(op *lift.Op) {
	a, count := m.operands(op)
	width := 8 * uint64(op.A.Size)
	left := count.bits % width
	if op.Kind == lift.RotateRight {
		left = width - left
	}
	m.set(op.To, value{a.bits<<left | a.bits>>(width-left), max(a.doubt, count.doubt)})
}

func (m *machine) multiply(op *lift.Op) {
	a, b := m.operands(op)
	size := op.A.Size
	var correction uint64 // of the upper half, for each factor that is negative
	if op.Kind == lift.MultiplyWideSigned {
		a = a.signed(size)
		b = b.signed(size)
		correction = bit(a.isNegative(lift.WordSize))*b.bits + bit(b.isNegative(lift.WordSize))*a.bits
	}
	upper, lower := bits.Mul64(a.bits, b.bits)
	upper -= correction
	if size < lift.WordSize {
		upper = lower >> (8 * size)
	}
	doubt := max(a.doubt, b.doubt)
	m.set(op.To, value{lower, doubt})
	m.set(op.Upper, value{upper, doubt})
}

// divide knows only dividends that fit the lower half, which are all that compilers produce.
func (m *machine) divide(op *lift.Op) {
	lower, divisor := m.operands(op)
	upper := m.get(op.Upper)
	size := op.A.Size
	x := int64(lower.signed(size).bits)
	y := int64(divisor.signed(size).bits)
	quotient, remainder := anything, anything
	switch doubt := max(lower.doubt, upper.doubt, divisor.doubt); {
	case doubt != none:
		quotient.doubt, remainder.doubt = doubt, doubt
	case y == 0:
	case op.Kind == lift.Divide && upper.bits == 0:
		quotient = exactly(lower.bits / divisor.bits)
		remainder = exactly(lower.bits % divisor.bits)
	case op.Kind == lift.DivideSigned && int64(upper.signed(size).bits) == x>>63:
		quotient = exactly(uint64(x / y))
		remainder = exactly(uint64(x % y))
	}
	m.set(op.To, quotient)
	m.set(op.Upper, remainder)
}
