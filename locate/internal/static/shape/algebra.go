package shape

import (
	"math"
	"math/bits"
	"slices"
)

// algebra makes atoms. The same operation on the same values gives the same atom, so an address
// that unoptimised code works out twice is recognised.
type algebra struct {
	atoms    int
	computed map[operation]*atom
}

type operation struct {
	code operator
	a, b value
}

// An operator is a lift.Kind, or one of the following.
type operator uint32

const (
	opSum operator = math.MaxUint8 + 1 + iota
	opLoad
	opMask
	opShiftRight
	opRemainder
)

func (g *algebra) fresh(kind atomKind, varies depths) *atom {
	g.atoms++
	return &atom{id: g.atoms, kind: kind, varies: varies}
}

func (g *algebra) apply(code operator, a, b value) *atom {
	key := operation{code, a, b}
	result := g.computed[key]
	if result == nil {
		result = g.fresh(unknown, a.varies()|b.varies())
		result.operands = &key
		g.computed[key] = result
	}
	return result
}

func (g *algebra) contentOf(address value) *atom {
	content := g.apply(opLoad, address, value{})
	content.kind = loaded
	content.source = address
	content.loads = 1
	for _, t := range address.used() {
		content.loads = max(content.loads, t.atom.loads+1)
	}
	return content
}

func (g *algebra) add(a, b value) value {
	sum := constant(a.offset + b.offset)
	n := 0
	for left, right := a.used(), b.used(); len(left)+len(right) > 0; {
		var next term
		switch {
		case len(right) == 0 || len(left) > 0 && left[0].atom.id < right[0].atom.id:
			next = left[0]
			left = left[1:]
		case len(left) == 0 || left[0].atom != right[0].atom:
			next = right[0]
			right = right[1:]
		default:
			next = term{left[0].atom, left[0].factor + right[0].factor}
			left = left[1:]
			right = right[1:]
		}
		if next.factor == 0 {
			continue
		}
		if n == maxTerms {
			return g.apply(opSum, a, b).value()
		}
		sum.terms[n] = next
		n++
	}
	return sum
}

func (g *algebra) subtract(a, b value) value { return g.add(a, b.times(-1)) }

// remainder recognises a dividend less a multiple of its quotient.
func (g *algebra) remainder(dividend, multiple value) (v value, ok bool) {
	divisor := int64(0)
	for _, t := range multiple.used() {
		if t.atom.isQuotient {
			divisor = max(divisor, abs(t.factor), 4) // a small one is partly a mask, which we ignore
		}
	}
	if divisor == 0 || slices.ContainsFunc(dividend.used(), func(t term) bool { return t.atom.isQuotient }) {
		return value{}, false
	}
	rest := g.apply(opRemainder, dividend, multiple)
	rest.bound = divisor - 1
	return rest.value(), true
}

// shiftRight divides by a power of two.
func (g *algebra) shiftRight(v value, by, width int64, isSigned bool) value {
	const leastReciprocal = 1 << 24
	const log2MaxElement = 8 // a longer shift takes a field of bits
	if v.isConstant() && v.offset >= 0 {
		return constant(v.offset >> by)
	}
	exact, isExact := v.dividedBy(1 << by)
	if isExact && by < log2MaxElement {
		return exact
	}
	shifted := g.apply(opShiftRight, v, constant(by))
	if isSign := by == width-1; !isSigned || isSign {
		shifted.bound = max(0, int64(1)<<(width-by)-1)
	}
	shifted.isQuotient = by < width-1 && slices.ContainsFunc(v.used(), func(t term) bool {
		return t.atom.isQuotient || by >= 32 && abs(t.factor) >= leastReciprocal && abs(t.factor) < 1<<33
	})
	return shifted.value()
}

// shiftLeft multiplies by a power of two. Unoptimised code aligns an array on the stack by shifting
// its address there and back.
func shiftLeft(v value, by int64) value {
	a := v.only()
	if a != nil && a.operands != nil && a.operands.code == opShiftRight && a.operands.b == constant(by) {
		unaligned := a.operands.a
		if unaligned.countsFrom(stackBase) {
			return unaligned.plus(v.offset<<by - unaligned.offset&(1<<by-1))
		}
	}
	return v.times(1 << by)
}

// mask is a bitwise and. Aligning an address leaves it, for our purposes, where it was.
func (g *algebra) mask(v value, mask int64) value {
	switch {
	case v.isConstant() || mask == 0:
		return constant(v.offset & mask)
	case mask < 0 && -mask&(-mask-1) == 0:
		return v
	}
	zeros := bits.TrailingZeros64(uint64(mask))
	masked := g.apply(opMask, v, constant(mask))
	masked.bound = max(0, mask>>zeros)
	return masked.value().times(1 << zeros)
}
