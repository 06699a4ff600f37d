package shape

import (
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// calculate applies arithmetic that has one result.
func (x *execution) calculate(op *lift.Op) {
	a := x.get(op.A)
	var result cell
	switch op.Kind {
	case lift.Negate:
		result = cell{a.times(-1), a.from}
	case lift.Not:
		result = cell{a.times(-1).plus(-1), a.from}
	default:
		result = x.combine(op, a, x.get(op.B))
	}
	if op.Flags != lift.KeepsFlags {
		x.s.compared = result
	}
	if asksIfNarrow(op) {
		x.s.compared.from = nil
	}
	x.set(op.To, result)
}

// asksIfNarrow recognises the test with which a compiler picks a faster division, and the program decides nothing.
func asksIfNarrow(op *lift.Op) bool {
	const halfWord = 32
	return op.Kind == lift.ShiftRight && op.B.Place == lift.Constant && op.B.Value == halfWord
}

func (x *execution) combine(op *lift.Op, a, b cell) cell {
	if op.Kind == lift.Subtract {
		noteComparison(a, b, op.To.Place != lift.Nowhere)
	}
	if op.Kind == lift.AddWithCarry || op.Kind == lift.SubtractWithBorrow {
		x.noteUse(x.s.compared, asCondition)
	}
	if op.Kind == lift.Xor && a.value == b.value {
		return cell{}
	}
	kind := combined
	if op.To.Place == lift.Nowhere {
		kind = comparison
	}
	return cell{x.evaluate(op, a.value, b.value), derived(kind, a, b)}
}

func (x *execution) evaluate(op *lift.Op, a, b value) value {
	switch op.Kind {
	case lift.Add:
		return x.add(a, b)
	case lift.Subtract:
		return x.difference(a, b)
	case lift.And:
		// A mask that aligns leaves a value as it is, which is too rough for a test of its bits.
		if b.isConstant() && op.To.Place != lift.Nowhere {
			return x.mask(a, b.offset)
		}
		if a == b {
			return a
		}
	case lift.Or:
		if b.isConstant() && a.hasRoomFor(b.offset) {
			return a.plus(b.offset)
		}
	case lift.Multiply:
		if b.isConstant() {
			return a.times(b.offset)
		}
		if a.isConstant() {
			return b.times(a.offset)
		}
	case lift.ShiftLeft, lift.ShiftRight, lift.ShiftRightSigned:
		if b.isConstant() {
			return x.shift(op, a, b.offset)
		}
	}
	return x.apply(operator(op.Kind), a, b).value()
}

func (x *execution) difference(a, b value) value {
	// An array of variable length gets a size, so that what lies below it on the stack keeps its place.
	const assumedArraySize = 64 << 10
	if a == x.s.registers[x86.RSP].value && a.isAt(stackBase) && !b.isConstant() && !b.countsFrom(stackBase) {
		return a.plus(-assumedArraySize)
	}
	rest, isRemainder := x.remainder(a, b)
	if isRemainder {
		return rest
	}
	return x.subtract(a, b)
}

func (x *execution) shift(op *lift.Op, a value, count int64) value {
	width := int64(op.ShiftModulus())
	by := count & (width - 1)
	if op.Kind == lift.ShiftLeft {
		return shiftLeft(a, by)
	}
	return x.shiftRight(a, by, width, op.Kind == lift.ShiftRightSigned)
}

// calculateHalves applies a wide product or a division.
func (x *execution) calculateHalves(op *lift.Op) {
	a := x.get(op.A)
	b := x.get(op.B)
	isProduct := op.Kind == lift.MultiplyWide || op.Kind == lift.MultiplyWideSigned
	kind := quotient
	if isProduct {
		kind = combined
	}
	lower := cell{x.apply(operator(op.Kind), a.value, b.value).value(), derived(kind, a, b)}
	upper := x.apply(opRemainder, lower.value, value{})
	if isProduct {
		upper.isQuotient = a.isConstant() || b.isConstant()
	} else if b.isConstant() {
		upper.bound = max(0, b.offset-1)
	}
	if isProduct && b.isConstant() { // as where overflow is checked
		lower.value = a.times(b.offset)
	}
	x.set(op.To, lower)
	x.set(op.Upper, cell{upper.value(), lower.from})
}
