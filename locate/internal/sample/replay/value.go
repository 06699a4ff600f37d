package replay

import "golang.org/x/arch/x86/x86asm"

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

func (v value) plus(offset int64) value { return value{v.bits + uint64(offset), v.doubt} }

// cut keeps the low bytes.
func (v value) cut(size int) value { return value{v.bits & (1<<(8*size) - 1), v.doubt} }

// signed extends the low bytes by their sign.
func (v value) signed(size int) value {
	spare := 64 - 8*size
	return value{uint64(int64(v.bits) << spare >> spare), v.doubt}
}

func (v value) isNegative(size int) bool { return int64(v.signed(size).bits) < 0 }

type flags struct {
	carry, zero, sign, overflow bool
	doubt                       doubt
}

func flagsOf(rflags uint64) flags {
	return flags{carry: rflags&1 != 0, zero: rflags>>6&1 != 0, sign: rflags>>7&1 != 0, overflow: rflags>>11&1 != 0}
}

func flagsFrom(result value, size int) flags {
	return flags{zero: result.cut(size).bits == 0, sign: result.isNegative(size), doubt: result.doubt}
}

// holds evaluates a condition, numbered as in the low bits of the opcodes of jcc, setcc and cmovcc.
func (f flags) holds(condition byte) (bool, doubt) {
	const parity = 5
	less := f.sign != f.overflow
	test := condition >> 1 & 7
	if test == parity {
		return false, unknown
	}
	return [...]bool{f.overflow, f.carry, f.zero, f.carry || f.zero, f.sign, false, less, less || f.zero}[test] != (condition&1 != 0), f.doubt
}

// A slot is the part of a general register that an operand names.
type slot struct{ index, size, shift int }

func slotOf(arg x86asm.Arg) (s slot, ok bool) {
	switch r, _ := arg.(x86asm.Reg); {
	case r < x86asm.AL || r > x86asm.R15:
		return slot{}, false
	case r >= x86asm.RAX:
		return slot{int(r - x86asm.RAX), 8, 0}, true
	case r >= x86asm.EAX:
		return slot{int(r - x86asm.EAX), 4, 0}, true
	case r >= x86asm.AX:
		return slot{int(r - x86asm.AX), 2, 0}, true
	case r >= x86asm.SPB:
		return slot{int(r - x86asm.AH), 1, 0}, true
	case r >= x86asm.AH:
		return slot{int(r - x86asm.AH), 1, 8}, true
	default:
		return slot{int(r - x86asm.AL), 1, 0}, true
	}
}
