package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const gateWidth = 4

// prefetchDistance keeps memory busy while a loop computes.
const prefetchDistance = 2048

func markGate(s isa, name string, width int) {
	begin(name+s.name, "func(gate *Gate, text []byte, n int, bitmap []uint64)")
	gate, text, bitmap := param("gate"), Mem{Base: param("text")}, param("bitmap")
	var low, high [gateWidth]reg.VecVirtual
	for i := range width {
		low[i], high[i] = s.repeat16(Mem{Base: gate, Disp: 32 * i}), s.repeat16(Mem{Base: gate, Disp: 32*i + 16})
	}
	nibble, none := s.constant(0x0f0f0f0f), s.constant(0)
	allowedAt := func(offset int) reg.VecVirtual {
		bytes := s.load(text.Offset(offset))
		return s.and(
			s.apply(VPSHUFB, s.and(nibble, bytes), low[offset]),
			s.apply(VPSHUFB, s.and(nibble, s.apply(VPSRLW, U8(4), bytes)), high[offset]))
	}

	repeatFor(s.bytes, func() {
		PREFETCHT0(text.Offset(prefetchDistance))
		buckets := allowedAt(0)
		for offset := 1; offset < width; offset++ {
			buckets = s.and(buckets, allowedAt(offset))
		}
		s.storeEqual(buckets, none, true, bitmap)
		ADDQ(U8(s.bytes), text.Base)
	})
}

func markByte(s isa) {
	begin("markByte"+s.name, "func(want, ignore byte, text []byte, n int, bitmap []uint64)")
	everyByte := func(name string) reg.VecVirtual {
		low := XMM()
		VMOVQ(param(name), low)
		return s.apply(VPBROADCASTB, low)
	}
	want, ignore := everyByte("want"), everyByte("ignore")
	text, bitmap := Mem{Base: param("text")}, param("bitmap")

	repeatFor(s.bytes, func() {
		PREFETCHT0(text.Offset(prefetchDistance))
		s.storeEqual(s.or(text, ignore), want, false, bitmap)
		ADDQ(U8(s.bytes), text.Base)
	})
}

const runLen = 4

func markRuns(s isa) {
	begin("markRuns"+s.name, "func(text []byte, n int, bitmap []uint64)")
	text, bitmap, none := Mem{Base: param("text")}, param("bitmap"), s.constant(0)

	repeatFor(s.bytes, func() {
		first := s.load(text)
		differences := s.xor(text.Offset(1), first)
		for offset := 2; offset < runLen; offset++ {
			differences = s.or(differences, s.xor(text.Offset(offset), first))
		}
		s.storeEqual(differences, none, false, bitmap)
		ADDQ(U8(s.bytes), text.Base)
	})
}
