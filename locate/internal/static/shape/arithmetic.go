package shape

import "github.com/pinspot/pinspot/locate/internal/binary/lift"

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
	x.set(op.To, result)
}

func (x *execution) combine(op *lift.Op, a, b cell) cell {
	switch op.Kind {
	case lift.Add:
		return cell{x.add(a.value, b.value), origin(a, b)}
	case lift.Subtract:
		noteComparison(a, b)
		return cell{x.difference(a.value, b.value), origin(a, b)}
	case lift.Xor:
		if a.value == b.value {
			return cell{}
		}
	case lift.And:
		// A mask that aligns leaves a value as it is, which is too rough for a test of its bits.
		if b.isConstant() && op.To.Place != lift.Nowhere {
			return cell{x.mask(a.value, b.offset), origin(a, b)}
		}
		if a.value == b.value {
			return a
		}
	case lift.Multiply:
		if b.isConstant() {
			return cell{a.times(b.offset), a.from}
		}
		if a.isConstant() {
			return cell{b.times(a.offset), b.from}
		}
	case lift.ShiftLeft, lift.ShiftRight, lift.ShiftRightSigned:
		if b.isConstant() {
			return cell{x.shift(op, a.value, b.offset), a.from}
		}
	}
	return x.opaque(op.Kind, a, b)
}

// opaque is the result of an operation that is not linear.
func (x *execution) opaque(kind lift.Kind, a, b cell) cell {
	return cell{x.apply(operator(kind), a.value, b.value).value(), origin(a, b)}
}

func (x *execution) difference(a, b value) value {
	if rest, ok := x.remainder(a, b); ok {
		return rest
	}
	return x.subtract(a, b)
}

func (x *execution) shift(op *lift.Op, a value, count int64) value {
	width := int64(op.ShiftModulus())
	by := count & (width - 1)
	if op.Kind == lift.ShiftLeft {
		return a.times(1 << by)
	}
	return x.shiftRight(a, by, width, op.Kind == lift.ShiftRightSigned)
}

// calculateHalves applies a wide product or a division.
func (x *execution) calculateHalves(op *lift.Op) {
	a := x.get(op.A)
	b := x.get(op.B)
	lower := x.opaque(op.Kind, a, b)
	upper := x.apply(opRemainder, lower.value, value{})
	if op.Kind == lift.MultiplyWide || op.Kind == lift.MultiplyWideSigned {
		upper.isQuotient = a.isConstant() || b.isConstant()
	} else if b.isConstant() {
		upper.bound = max(0, b.offset-1)
	}
	x.set(op.To, lower)
	x.set(op.Upper, cell{upper.value(), lower.from})
}
