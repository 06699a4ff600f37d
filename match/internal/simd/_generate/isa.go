package main

import (
	"math/bits"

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

// Constant tables.
var (
	dwordIndexes Mem // 0 to 15
	byteIndexes  Mem // 0 to 63
	setBitsOf    Mem // for each byte, the indexes of its set bits, in 8 bytes
)

func declareTables() {
	dwordIndexes = GLOBL("dwordIndexes", RODATA|NOPTR)
	for i := range 16 {
		DATA(4*i, U32(i))
	}
	byteIndexes = GLOBL("byteIndexes", RODATA|NOPTR)
	for i := range uint64(8) {
		DATA(8*int(i), U64(0x0706050403020100+i*0x0808080808080808))
	}
	setBitsOf = GLOBL("setBitsOf", RODATA|NOPTR)
	for b := range 256 {
		var indexes uint64
		for mask, shift := uint(b), 0; mask != 0; mask, shift = mask&(mask-1), shift+8 {
			indexes |= uint64(bits.TrailingZeros(mask)) << shift
		}
		DATA(8*b, U64(indexes))
	}
}

func begin(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

// finish returns a count.
func finish(count reg.Register) {
	Store(count, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func address(c gotypes.Component) Mem {
	field, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return field.Addr
}

func zero() reg.Register {
	r := GP64()
	XORQ(r, r)
	return r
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
func (s isa) andNot(a, b Op) reg.VecVirtual { return s.apply(s.either(VPANDN, VPANDND), a, b) }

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
func (s isa) assemble(piece func(i int) Mem) reg.VecVirtual {
	v := s.repeat16(piece(0))
	for i := 1; i < s.bytes/16; i++ {
		if s == avx512 {
			VINSERTI32X4(U8(i), piece(i), v, v)
		} else {
			VINSERTI128(U8(i), piece(i), v, v)
		}
	}
	return v
}

func (s isa) gather(table reg.Register, indexes reg.VecVirtual) reg.VecVirtual {
	words, from := s.vector(), Mem{Base: table, Index: indexes, Scale: 4}
	if s == avx512 {
		all := K()
		KXNORW(reg.K0, reg.K0, all)
		VPXORD(words, words, words)
		VPGATHERDD(from, all, words)
	} else {
		all := YMM()
		VPCMPEQD(all, all, all)
		VPXOR(words, words, words)
		VPGATHERDD(all, from, words)
	}
	return words
}

// An output is an array that receives some lanes of a vector.
type output struct {
	array reg.Register
	lanes reg.VecVirtual
}

// appendNegative appends to each output the lanes in which signs is negative, and advances count.
// It writes a whole vector each time.
func (s isa) appendNegative(signs reg.VecVirtual, count reg.Register, outputs ...output) {
	mask := GP64()
	var pack func(lanes reg.VecVirtual) reg.VecVirtual
	if s == avx512 {
		k := K()
		VPMOVD2M(signs, k)
		KMOVW(k, mask.As32())
		pack = func(lanes reg.VecVirtual) reg.VecVirtual {
			packed := ZMM()
			VMOVDQA32(lanes, packed) // merging into a copy avoids a false dependency on some CPUs
			VPCOMPRESSD(lanes, k, packed)
			return packed
		}
	} else {
		table := GP64()
		VMOVMSKPS(signs, mask.As32())
		LEAQ(setBitsOf, table)
		order := s.apply(VPMOVZXBD, Mem{Base: table, Index: mask, Scale: 8})
		pack = func(lanes reg.VecVirtual) reg.VecVirtual { return s.apply(VPERMD, lanes, order) }
	}
	for _, out := range outputs {
		s.move(pack(out.lanes), Mem{Base: out.array, Index: count, Scale: 4})
	}
	POPCNTQ(mask, mask)
	ADDQ(mask, count)
}
