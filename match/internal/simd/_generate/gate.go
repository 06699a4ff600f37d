package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const gateWidth = 4

// prefetchDistance keeps memory busy while a loop computes.
const prefetchDistance = 2048

func selectGate(s isa) {
	begin("selectGate"+s.name, "func(gate *Gate, text *byte, from, to int, out *uint32) int")
	gate := param("gate")
	var low, high [gateWidth]reg.VecVirtual
	for i := range gateWidth {
		low[i], high[i] = s.repeat16(Mem{Base: gate, Disp: 32 * i}), s.repeat16(Mem{Base: gate, Disp: 32*i + 16})
	}
	nibble, none := s.constant(0x0f0f0f0f), s.constant(0)

	s.selectBytes(true, func(text Mem) reg.GPVirtual {
		var buckets reg.VecVirtual
		for i := range gateWidth {
			bytes := s.load(text.Offset(i))
			allowed := s.and(
				s.apply(VPSHUFB, s.and(nibble, bytes), low[i]),
				s.apply(VPSHUFB, s.and(nibble, s.apply(VPSRLW, U8(4), bytes)), high[i]))
			if i > 0 {
				allowed = s.and(buckets, allowed)
			}
			buckets = allowed
		}
		passed := s.equalBytes(buckets, none)
		if s == avx512 {
			NOTQ(passed)
		} else {
			NOTL(passed.As32())
		}
		return passed
	})
}

func selectByte(s isa) {
	begin("selectByte"+s.name, "func(want, ignore byte, text *byte, from, to int, out *uint32) int")
	everyByte := func(name string) reg.VecVirtual {
		low := XMM()
		VMOVQ(param(name), low)
		return s.apply(VPBROADCASTB, low)
	}
	want, ignore := everyByte("want"), everyByte("ignore")
	s.selectBytes(false, func(text Mem) reg.GPVirtual { return s.equalBytes(s.or(text, ignore), want) })
}

// equalBytes returns a bit for each byte.
func (s isa) equalBytes(a, b reg.VecVirtual) reg.GPVirtual {
	mask := GP64()
	if s == avx512 {
		k := K()
		VPCMPEQB(a, b, k)
		KMOVQ(k, mask)
	} else {
		VPMOVMSKB(s.apply(VPCMPEQB, a, b), mask.As32())
	}
	return mask
}

// selectBytes emits the loop that lists the positions for which test, given a vector of text, sets
// a bit. If they are rare it branches around the listing; otherwise that branch would be mispredicted.
func (s isa) selectBytes(rare bool, test func(text Mem) reg.GPVirtual) {
	text, at, to, out := param("text"), param("from"), param("to"), param("out")
	count := zero()

	Label("next")
	here := Mem{Base: text, Index: at, Scale: 1}
	PREFETCHT0(here.Offset(prefetchDistance))
	mask := test(here)
	if s == avx2 {
		upper := test(here.Offset(32))
		SHLQ(U8(32), upper)
		ORQ(upper, mask)
	}
	if rare {
		TESTQ(mask, mask)
		JZ(LabelRef("advance"))
	}
	s.appendSetBits(mask, at, out, count)

	Label("advance")
	ADDQ(U8(64), at)
	CMPQ(at, to)
	JLT(LabelRef("next"))
	finish(count)
}

// appendSetBits appends base plus the index of each set bit of mask. It writes several entries at
// a time, wanted or not, so that the usual mask takes one round.
func (s isa) appendSetBits(mask, base, out, count reg.Register) {
	next, found := GP64(), GP64()
	LEAQ(Mem{Base: out, Index: count, Scale: 4}, next)
	POPCNTQ(mask, found)
	ADDQ(found, count)

	round := 8
	if s == avx512 {
		round = 16
		k, indexes, bases := K(), s.load(byteIndexes), s.spread(base)
		KMOVQ(mask, k)
		VPCOMPRESSB(indexes, k, indexes)
		Label("round")
		s.move(s.apply(VPADDD, bases, s.apply(VPMOVZXBD, indexes.AsX())), Mem{Base: next})
		VALIGND(U8(4), indexes, indexes, indexes)
	} else {
		Label("round")
		for i := range round {
			position := GP64()
			TZCNTQ(mask, position)
			ADDQ(base, position)
			MOVL(position.As32(), Mem{Base: next, Disp: 4 * i})
			BLSRQ(mask, mask)
		}
	}
	ADDQ(U8(4*round), next)
	SUBQ(U8(round), found)
	JGT(LabelRef("round"))
}
