package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const lanes = 16

// walkLanes takes every lane from its second byte to its end. It is scalar: plain loads are no
// slower than a gather, and a lane that misses the cache does not hold up the others.
func walkLanes() {
	begin("walkLanesAMD64", "func(cells []uint32, columns *[256]uint32, text []byte, laneLen int, states []uint32)")
	cells, columns, text, laneLen, states := param("cells"), param("columns"), param("text"), param("laneLen"), param("states")
	step := GP64()
	MOVQ(U32(1), step)

	Label("step")
	at := GP64()
	MOVQ(step, at)
	for range lanes {
		cell := GP64()
		MOVBLZX(Mem{Base: text, Index: at, Scale: 1}, cell.As32())
		MOVL(Mem{Base: columns, Index: cell, Scale: 4}, cell.As32())
		ADDL(Mem{Base: states, Index: at, Scale: 4, Disp: -4}, cell.As32())
		MOVL(Mem{Base: cells, Index: cell, Scale: 4}, cell.As32())
		MOVL(cell.As32(), Mem{Base: states, Index: at, Scale: 4})
		ADDQ(laneLen, at)
	}
	INCQ(step)
	CMPQ(step, laneLen)
	JLT(LabelRef("step"))
	RET()
}

// walkLanesAhead does the same for a table that outgrows the caches. It prefetches a lane's next cell
// a whole step ahead, which takes more instructions and keeps more misses under way.
func walkLanesAhead() {
	begin("walkLanesAheadAMD64", "func(cells []uint32, columns *[256]uint32, text []byte, laneLen int, states []uint32)")
	cells, columns, text, laneLen, states := param("cells"), param("columns"), param("text"), param("laneLen"), param("states")
	next, step := AllocLocal(4*lanes), GP64()
	eachLane := func(emit func(at reg.Register, next Mem, state reg.GPVirtual)) {
		at := GP64()
		MOVQ(step, at)
		for lane := range lanes {
			emit(at, next.Offset(4*lane), GP64())
			ADDQ(laneLen, at)
		}
	}
	aim := func(at reg.Register, next Mem, state reg.GPVirtual) {
		cell := GP64()
		MOVBLZX(Mem{Base: text, Index: at, Scale: 1}, cell.As32())
		MOVL(Mem{Base: columns, Index: cell, Scale: 4}, cell.As32())
		ADDL(state.As32(), cell.As32())
		MOVL(cell.As32(), next)
		PREFETCHT0(Mem{Base: cells, Index: cell, Scale: 4})
	}
	move := func(at reg.Register, next Mem, state reg.GPVirtual) {
		MOVL(next, state.As32())
		MOVL(Mem{Base: cells, Index: state, Scale: 4}, state.As32())
		MOVL(state.As32(), Mem{Base: states, Index: at, Scale: 4, Disp: -4})
	}

	XORQ(step, step)
	eachLane(func(at reg.Register, next Mem, state reg.GPVirtual) {
		XORL(state.As32(), state.As32())
		aim(at, next, state)
	})
	INCQ(step)
	Label("step")
	eachLane(func(at reg.Register, next Mem, state reg.GPVirtual) {
		move(at, next, state)
		aim(at, next, state)
	})
	INCQ(step)
	CMPQ(step, laneLen)
	JLT(LabelRef("step"))
	eachLane(move)
	RET()
}

func markBit(s isa) {
	begin("markBit"+s.name, "func(values []uint32, shift, n int, bitmap []uint64)")
	values, shift, bitmap := param("values"), s.spread(param("shift")), param("bitmap")
	repeatFor(s.dwords(), func() {
		s.storeSigns(s.apply(VPSLLVD, shift, s.load(Mem{Base: values})), bitmap)
		ADDQ(U8(s.bytes), values)
	})
}
