package shape

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// The operations of the first opcode group, in the order of their encoding.
const (
	aluAdd = iota
	aluOr
	aluAddWithCarry
	aluSubtractWithBorrow
	aluAnd
	aluSubtract
	aluXor
	aluCompare
)

// calculate applies the integer arithmetic of the one-byte map.
func (x *execution) calculate() (done bool) {
	toReg := func(c cell) { x.setRegister(x.Reg, c) }
	switch op := x.Opcode; {
	case op < 0x40 && op&7 < 2:
		x.combine(op>>3, x.operand(), x.register(x.Reg), x.setOperand)
	case op < 0x40 && op&7 < 4:
		x.combine(op>>3, x.register(x.Reg), x.operand(), toReg)
	case op < 0x40:
		x.combine(op>>3, x.register(x86.RAX), x.immediate(), func(c cell) { x.setRegister(x86.RAX, c) })
	case op&0xfc == 0x80:
		x.combine(x.Digit(), x.operand(), x.immediate(), x.setOperand)
	case op&^1 == 0x84: // test
		a, b := x.operand(), x.register(x.Reg)
		if x.s.compared = a; a.value != b.value {
			x.s.compared = x.opaque(a, b)
		}
	case op&^1 == 0xa8:
		x.s.compared = x.opaque(x.register(x86.RAX), x.immediate())
	case op == 0x69, op == 0x6b:
		toReg(x.multiply(x.operand(), x.immediate()))
	case op&^1 == 0xc0:
		x.shift(x.immediate())
	case op&^1 == 0xd0:
		x.shift(cell{value: constant(1)})
	case op&^1 == 0xd2:
		x.shift(x.register(x86.RCX))
	case op&^1 == 0xf6:
		x.unary()
	case op >= 0xfe && x.Digit() < 2: // inc, dec
		x.combine(aluAdd, x.operand(), cell{value: constant(1 - 2*int64(x.Digit()))}, x.setOperand)
	default:
		return false
	}
	return true
}

func (x *execution) combine(operation uint8, a, b cell, assign func(cell)) {
	result := cell{from: origin(a, b)}
	switch {
	case operation == aluAdd:
		result.value = x.add(a.value, b.value)
	case operation == aluSubtract, operation == aluCompare:
		noteComparison(a, b)
		var isRemainder bool
		if result.value, isRemainder = x.remainder(a.value, b.value); !isRemainder {
			result.value = x.subtract(a.value, b.value)
		}
	case operation == aluXor && a.value == b.value:
		result = cell{}
	case operation == aluAnd && b.isConstant():
		result.value = x.mask(a.value, b.offset)
	default:
		result = x.opaque(a, b)
	}
	if x.s.compared = result; operation != aluCompare {
		assign(result)
	}
}

func (x *execution) multiply(a, b cell) cell {
	switch {
	case b.isConstant():
		return cell{a.times(b.offset), a.from}
	case a.isConstant():
		return cell{b.times(a.offset), b.from}
	}
	return x.opaque(a, b)
}

func (x *execution) shift(count cell) {
	const left, right, rightSigned = 4, 5, 7
	width := int64(32)
	if x.Wide {
		width = 64
	}
	a, by := x.operand(), count.offset&(width-1)
	switch digit := x.Digit(); {
	case !count.isConstant() || digit != left && digit != right && digit != rightSigned:
		a = x.opaque(a, count)
	case digit == left:
		a.value = a.times(1 << by)
	default:
		a.value = x.shiftRight(a.value, by, width, digit == rightSigned)
	}
	x.s.compared = a
	x.setOperand(a)
}

func (x *execution) unary() {
	const not, negate, divide = 2, 3, 6
	a, accumulator := x.operand(), x.register(x86.RAX)
	switch digit := x.Digit(); {
	case digit < not:
		x.s.compared = x.opaque(a, x.immediate())
	case digit == not:
		x.setOperand(cell{a.times(-1).plus(-1), a.from})
	case digit == negate:
		x.setOperand(cell{a.times(-1), a.from})
	default:
		result := x.opaque(accumulator, a)
		upper := x.apply(opRemainder, result.value, value{})
		if digit >= divide && a.isConstant() {
			upper.bound = max(0, a.offset-1)
		}
		upper.isQuotient = digit < divide && (a.isConstant() || accumulator.isConstant())
		x.setRegister(x86.RAX, result)
		x.setRegister(x86.RDX, cell{upper.value(), result.from})
	}
}
