package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const lanes = 16

// walkLanes takes every lane from its second byte to its end. It is scalar: plain loads are no
// slower than a gather, and a lane that misses the cache does not hold up the others.
func walkLanes() {
	begin("walkLanes", "func(cells *uint32, classes *[256]byte, text *byte, laneLen int, states *uint32)")
	cells, classes, text, laneLen, states := param("cells"), param("classes"), param("text"), param("laneLen"), param("states")
	column := GP64()
	MOVQ(U32(1), column)

	Label("column")
	at := GP64()
	MOVQ(column, at)
	for range lanes {
		cell := GP64()
		MOVBLZX(Mem{Base: text, Index: at, Scale: 1}, cell.As32())
		MOVBLZX(Mem{Base: classes, Index: cell, Scale: 1}, cell.As32())
		ADDL(Mem{Base: states, Index: at, Scale: 4, Disp: -4}, cell.As32())
		MOVL(Mem{Base: cells, Index: cell, Scale: 4}, cell.As32())
		MOVL(cell.As32(), Mem{Base: states, Index: at, Scale: 4})
		ADDQ(laneLen, at)
	}
	INCQ(column)
	CMPQ(column, laneLen)
	JLT(LabelRef("column"))
	RET()
}

func markBit(s isa) {
	begin("markBit"+s.name, "func(values *uint32, shift, n int, bitmap *uint64)")
	values, shift, bitmap := param("values"), s.spread(param("shift")), param("bitmap")
	repeatFor(s.dwords(), func() {
		s.storeSigns(s.apply(VPSLLVD, shift, s.load(Mem{Base: values})), bitmap)
		ADDQ(U8(s.bytes), values)
	})
}
