package shape

import (
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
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
	loop     *loop      // that changes it from one iteration to the next
	owner    abi.Owner  // of the memory that a library function returned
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
	chased  // is loaded from where it pointed in the iteration before; its first choice is its start
)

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

func (v value) constantOrZero() int64 {
	if v.isConstant() {
		return v.offset
	}
	return 0
}

// only returns the atom of a value that is an atom plus an offset, or nil.
func (v value) only() *atom {
	if v.terms[0].factor != 1 || v.terms[1].atom != nil {
		return nil
	}
	return v.terms[0].atom
}

func (v value) isAt(kind atomKind) bool { return v.only() != nil && v.only().kind == kind }

func (v value) countsFrom(kind atomKind) bool {
	return slices.ContainsFunc(v.used(), func(t term) bool { return t.atom.kind == kind })
}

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

func (v value) dividedBy(n int64) (result value, isExact bool) {
	isExact = v.offset%n == 0
	result.offset = v.offset / n
	for i, t := range v.used() {
		isExact = isExact && t.factor%n == 0
		result.terms[i] = term{t.atom, t.factor / n}
	}
	return result, isExact
}

// hasRoomFor reports whether the low bits that a number takes are sure to be zero in a value.
func (v value) hasRoomFor(n int64) bool {
	const maxBits = 31
	if n <= 0 || n >= 1<<maxBits {
		return false
	}
	_, isMultiple := v.dividedBy(1 << bits.Len64(uint64(n)))
	return isMultiple
}

func (v value) varies() (set depths) {
	for _, t := range v.used() {
		set |= t.atom.varies
	}
	return set
}
