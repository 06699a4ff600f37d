package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The stages of ProbePairs have the signatures of those for runs, with a stride of 1. A step takes two
// vectors of keys, and so one vector of slots.

const classBits = 4

func hashPairs(s isa) {
	begin("hashPairs"+s.name, "func(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed)")
	repeatFor(2*s.dwords(), newHasher(s).pairs())
}

func probeAndHashPairs(s isa) {
	begin("probeAndHashPairs"+s.name,
		"func(table *Table, shuffle *[64]byte, stride int, text *byte, n int, keys *hashed, bitmap *uint64)")
	h := newHasher(s)
	words := Load(Dereference(Param("table")).Field("words").Base(), GP64())
	probe, hash := newPairProber(s, words, h.indexes, h.bits), h.pairs()
	repeatFor(2*s.dwords(), func() {
		probe()
		hash()
	})
}

func probePairs(s isa) {
	begin("probePairs"+s.name, "func(words *uint32, keys *hashed, n int, bitmap *uint64)")
	indexes, bits := hashedParam()
	probe := newPairProber(s, param("words"), indexes, bits)
	repeatFor(2*s.dwords(), func() {
		probe()
		ADDQ(U32(2*s.bytes), indexes.Base)
	})
}

// pairs returns the step that hashes the next keys. Each 16 bytes of the indexes that it stores hold
// two slots of the first vector of keys, and then two of the second.
func (h *hasher) pairs() (step func()) {
	s, at := h.isa, param("text")
	multiplier, shuffle := s.apply(VPBROADCASTD, h.multiplier(0)), s.load(Mem{Base: param("shuffle")})
	firstExtra := s.apply(VPSRLVD, s.apply(VPSUBD, s.constant(1), h.shift), s.constant(1<<31))
	none := s.constant(0)

	hash := func(vector int) reg.VecVirtual {
		text, keys := Mem{Base: at, Disp: vector * s.dwords()}, s.vector()
		if s == avx512 {
			VMOVDQU(text, keys.AsY()) // all that it takes, and less often across two cache lines
			VPERMB(keys, shuffle, keys)
		} else {
			VBROADCASTI128(text, keys)
			VPSHUFB(shuffle, keys, keys)
		}
		hashes := h.term(keys, multiplier)
		s.move(h.bitsOf(hashes), h.bits.Offset(vector*s.bytes))
		return hashes
	}
	classOf := func(hashes reg.VecVirtual) reg.VecVirtual { return s.apply(VPSRLD, U8(32-classBits), hashes) }

	return func() {
		PREFETCHT0(Mem{Base: at, Disp: prefetchDistance})
		first, second := hash(0), hash(1)
		ofEven := classOf(s.apply(VSHUFPS, U8(evenLanes), second, first))
		odd := s.apply(VSHUFPS, U8(oddLanes), second, first)
		ofOdd := s.apply(VPSLLD, U8(classBits), classOf(odd))
		slots := s.apply(VPSRLVD, h.shift, s.apply(VPSLLD, U8(8), odd))
		if s == avx512 {
			isFirst := K()
			VPTESTNMD(slots, slots, isFirst)
			VPORD(s.or(ofEven, ofOdd), firstExtra, isFirst, slots)
		} else {
			extra := s.or(s.or(ofEven, ofOdd), firstExtra)
			slots = s.or(slots, s.andNot(extra, s.apply(VPCMPGTD, none, slots)))
		}
		s.move(slots, h.indexes)
		ADDQ(U32(2*s.bytes), h.indexes.Base)
		ADDQ(U8(2*s.dwords()), at)
	}
}

// newPairProber returns the step that looks up the next keys, and marks the parameter bitmap.
func newPairProber(s isa, words reg.Register, indexes, bits Mem) (step func()) {
	mark := newMarker(s)
	return func() {
		for vector := range 2 {
			slots := s.assemble(func(quarter int) Op {
				two, low, high := XMM(), GP64(), GP64()
				MOVQ(indexes.Offset(16*quarter+8*vector), high)
				MOVL(high.As32(), low.As32())
				SHRQ(U8(32), high)
				VMOVQ(Mem{Base: words, Index: low, Scale: 8}, two)
				VPINSRQ(U8(1), Mem{Base: words, Index: high, Scale: 8}, two, two)
				return two
			})
			mark(s.andNot(bits.Offset(vector*s.bytes), slots))
		}
	}
}
