package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa emits the operations that AVX2 and AVX-512 spell differently, so that each loop is
// written once.
type isa struct {
	name  string
	bytes int // in a vector
}

var (
	avx2   = isa{"AVX2", 32}
	avx512 = isa{"AVX512", 64}
)

func begin(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

// param loads a parameter, or the address of one that is a slice.
func param(name string) reg.Register {
	value := Param(name)
	if _, err := value.Base().Resolve(); err == nil {
		value = value.Base()
	}
	return Load(value, GP64())
}

func address(c gotypes.Component) Mem {
	field, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return field.Addr
}

func (s isa) dwords() int { return s.bytes / 4 }

func (s isa) vector() reg.VecVirtual {
	if s == avx512 {
		return ZMM()
	}
	return YMM()
}

// apply emits an instruction with a new vector as its last operand, and returns that.
func (s isa) apply(instruction func(...Op), operands ...Op) reg.VecVirtual {
	result := s.vector()
	instruction(append(operands, result)...)
	return result
}

// either picks the AVX2 or the AVX-512 spelling of a three-operand instruction.
func (s isa) either(narrow func(a, b, c Op), wide func(...Op)) func(...Op) {
	if s == avx512 {
		return wide
	}
	return func(ops ...Op) { narrow(ops[0], ops[1], ops[2]) }
}

func (s isa) and(a, b Op) reg.VecVirtual    { return s.apply(s.either(VPAND, VPANDD), a, b) }
func (s isa) or(a, b Op) reg.VecVirtual     { return s.apply(s.either(VPOR, VPORD), a, b) }
func (s isa) xor(a, b Op) reg.VecVirtual    { return s.apply(s.either(VPXOR, VPXORD), a, b) }
func (s isa) andNot(a, b Op) reg.VecVirtual { return s.apply(s.either(VPANDN, VPANDND), a, b) }

// andNotBoth returns a &^ (b & c), and overwrites c.
func (s isa) andNotBoth(a, b, c reg.VecVirtual) reg.VecVirtual {
	if s == avx512 {
		VPTERNLOGD(U8(0xaa&^(0xcc&0xf0)), a, b, c)
		return c
	}
	return s.andNot(a, s.and(b, c))
}

func (s isa) move(from, to Op) {
	if s == avx512 {
		VMOVDQU32(from, to)
	} else {
		VMOVDQU(from, to)
	}
}

func (s isa) load(from Mem) reg.VecVirtual {
	v := s.vector()
	s.move(from, v)
	return v
}

// spread fills a vector with the low 32 bits of a register.
func (s isa) spread(r reg.Register) reg.VecVirtual {
	low := XMM()
	VMOVQ(r, low)
	return s.apply(VPBROADCASTD, low)
}

func (s isa) constant(value uint32) reg.VecVirtual {
	r := GP64()
	MOVL(U32(value), r.As32())
	return s.spread(r)
}

// repeat16 fills a vector with copies of 16 bytes.
func (s isa) repeat16(from Mem) reg.VecVirtual {
	v := s.vector()
	if s == avx512 {
		VBROADCASTI32X4(from, v)
	} else {
		VBROADCASTI128(from, v)
	}
	return v
}

// assemble fills a vector with 16 bytes from each of the places that piece gives.
func (s isa) assemble(piece func(i int) Op) reg.VecVirtual {
	v := s.vector()
	VMOVDQU(piece(0), v.AsX())
	for i := 1; i < s.bytes/16; i++ {
		if s == avx512 {
			VINSERTI32X4(U8(i), piece(i), v, v)
		} else {
			VINSERTI128(U8(i), piece(i), v, v)
		}
	}
	return v
}

// gather loads a word of table for each of a vector's worth of indexes in memory. Separate loads
// take half the time of the gather instruction on Zen 4. They are the limit, so one fetches two indexes.
func (s isa) gather(table reg.Register, indexes Mem) reg.VecVirtual {
	return s.assemble(func(quarter int) Op {
		four := XMM()
		for lane := 0; lane < 4; lane += 2 {
			low, high := GP64(), GP64()
			MOVQ(indexes.Offset(16*quarter+4*lane), high)
			MOVL(high.As32(), low.As32())
			SHRQ(U8(32), high)
			if word := (Mem{Base: table, Index: low, Scale: 4}); lane == 0 {
				VMOVD(word, four)
			} else {
				VPINSRD(U8(lane), word, four, four)
			}
			VPINSRD(U8(lane+1), Mem{Base: table, Index: high, Scale: 4}, four, four)
		}
		return four
	})
}

// storeSigns stores a bit for each 32-bit lane, set if it is negative, and advances bitmap.
func (s isa) storeSigns(lanes reg.VecVirtual, bitmap reg.Register) {
	if s == avx512 {
		k := K()
		VPMOVD2M(lanes, k)
		KMOVW(k, Mem{Base: bitmap})
	} else {
		mask := GP32()
		VMOVMSKPS(lanes, mask)
		MOVB(mask.As8(), Mem{Base: bitmap})
	}
	ADDQ(U8(s.dwords()/8), bitmap)
}

// storeEqual stores a bit for each byte, set if a and b agree in it or, if negated, differ, and
// advances bitmap.
func (s isa) storeEqual(a, b reg.VecVirtual, negated bool, bitmap reg.Register) {
	mask := GP64()
	if s == avx512 {
		k := K()
		VPCMPEQB(a, b, k)
		KMOVQ(k, mask)
	} else {
		VPMOVMSKB(s.apply(VPCMPEQB, a, b), mask.As32())
	}
	if negated {
		NOTQ(mask)
	}
	if s == avx512 {
		MOVQ(mask, Mem{Base: bitmap})
	} else {
		MOVL(mask.As32(), Mem{Base: bitmap})
	}
	ADDQ(U8(s.bytes/8), bitmap)
}

// repeatFor emits a function's last loop, which takes perStep of the parameter n at a time.
func repeatFor(perStep int, body func()) {
	left := param("n")
	Label("next")
	body()
	SUBQ(U8(perStep), left)
	JGT(LabelRef("next"))
	VZEROUPPER()
	RET()
}
