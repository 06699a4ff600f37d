package shape

import (
	"math"
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
)

const maxTerms = 4

// A value is offset plus each term's atom times its factor. Equal sums are equal Go values.
// Widths are ignored: addresses and counters do not wrap.
type value struct {
	terms  [maxTerms]term // in order of atom id, then zero
	offset int64
}

type term struct {
	atom   *atom
	factor int64
}

// An atom is an unknown.
type atom struct {
	id     int
	kind   atomKind
	varies depths // the loops from one iteration of which to the next it may change
	bound  int64  // the most that it can be, or 0 if that is not known, or anyOffset
	// isQuotient marks the upper half of a product, which is how compilers divide by a constant.
	isQuotient bool

	// source is the address that an atom was found at, or the value of a counter on entry to its loop.
	source   value
	loads    int        // how many loads in a row lead to a loaded atom
	operands *operation // of a computed atom
	choices  []value    // what it is on each path, where paths met
	loop     *loop      // of a counter
	step     int64      // of a counter, or 0 if it is a variable that the loop leaves alone
}

// anyOffset is the bound of an atom of which it is only known that it is no pointer.
const anyOffset = -1

type atomKind uint8

const (
	unknown atomKind = iota
	imageBase
	stackBase
	loaded
	counter // moves by the same step in each iteration
)

// depths is a set of nested loops, each known by its depth.
type depths uint64

// A loop is a loop of the code in one calling context.
type loop struct {
	scope        *controlflow.Scope // nil for the whole walk, which has depth 0
	parent       *loop
	depth        int
	frame        *frame
	exits        []cell // the differences that its exit branches test
	trips        int64  // 0 if not known
	tripsMayVary bool   // they rest on the initial value of a variable
	events       []*event
	instructions int // walked in one iteration
}

// itself and inward are the loop alone, and with the loops inside. outward has those around it.
func (l *loop) itself() depths  { return 1 << l.depth }
func (l *loop) inward() depths  { return ^(l.itself() - 1) }
func (l *loop) outward() depths { return (l.itself()<<1 - 1) &^ 1 }

func (l *loop) encloses(inner *loop) bool {
	for inner.depth > l.depth {
		inner = inner.parent
	}
	return inner == l
}

func (l *loop) commonWith(other *loop) *loop {
	for !l.encloses(other) {
		l = l.parent
	}
	return l
}

func constant(n int64) value { return value{offset: n} }

func (a *atom) value() value { return value{terms: [maxTerms]term{{a, 1}}} }

func (v *value) used() []term {
	n := 0
	for n < maxTerms && v.terms[n].atom != nil {
		n++
	}
	return v.terms[:n]
}

func (v value) isConstant() bool { return v.terms[0].atom == nil }

// only returns the atom of a value that is an atom plus an offset, or nil.
func (v value) only() *atom {
	if v.terms[0].factor != 1 || v.terms[1].atom != nil {
		return nil
	}
	return v.terms[0].atom
}

func (v value) isAt(kind atomKind) bool { return v.only() != nil && v.only().kind == kind }

// inImage returns the address in the file that the value is, with or without position independence.
func (v value) inImage() (addr uint64, ok bool) {
	return uint64(v.offset), v.isConstant() || v.isAt(imageBase)
}

func (v value) plus(n int64) value {
	v.offset += n
	return v
}

func (v value) times(n int64) (product value) {
	kept := 0
	for _, t := range v.used() {
		if t.factor*n != 0 {
			product.terms[kept] = term{t.atom, t.factor * n}
			kept++
		}
	}
	return product.plus(v.offset * n)
}

func (v value) varies() (set depths) {
	for _, t := range v.used() {
		set |= t.atom.varies
	}
	return set
}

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
	if v.isConstant() && v.offset >= 0 {
		return constant(v.offset >> by)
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
