package replay

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// A doubt is why a value is not known. That of a result is the greatest of its operands'.
type doubt uint8

const (
	none  doubt = iota
	timed       // it depends on a clock
	unknown
)

type value struct {
	bits  uint64
	doubt doubt
}

var anything = value{doubt: unknown}

func exactly(bits uint64) value { return value{bits: bits} }

// address returns 0 unless the value is known.
func (v value) address() uint64 {
	if v.doubt != none {
		return 0
	}
	return v.bits
}

func (v value) plus(offset int64) value { return value{v.bits + uint64(offset), v.doubt} }

// spareBits is how much of a word a value of some bytes leaves unused.
func spareBits(size uint16) uint { return (64 - 8*uint(size)) % 64 }

func maskOf(size uint16) uint64 { return ^uint64(0) >> spareBits(size) }

// cut keeps the low bytes.
func (v value) cut(size uint16) value { return value{v.bits & maskOf(size), v.doubt} }

// signed extends the low bytes by their sign.
func (v value) signed(size uint16) value {
	spare := spareBits(size)
	return value{uint64(int64(v.bits) << spare >> spare), v.doubt}
}

func (v value) isNegative(size uint16) bool { return int64(v.bits<<spareBits(size)) < 0 }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

type flags struct {
	carry, zero, sign, overflow bool
	doubt                       doubt
}

func flagsOf(rflags uint64) flags {
	return flags{
		carry:    rflags&x86.CarryFlag != 0,
		zero:     rflags&x86.ZeroFlag != 0,
		sign:     rflags&x86.SignFlag != 0,
		overflow: rflags&x86.OverflowFlag != 0,
	}
}

func flagsFrom(result value, size uint16) flags {
	return flags{zero: result.cut(size).bits == 0, sign: result.isNegative(size), doubt: result.doubt}
}
