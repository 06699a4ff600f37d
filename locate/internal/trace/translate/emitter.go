package translate

import (
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// A state says how to find the program's own state from some point of translated code on.
type state struct {
	// pc is the program's next instruction, or with fromTarget its distance from the target slot.
	pc         uint64
	fromTarget bool
	borrowed   x86.RegSet // their values are in their slots
	// The instructions of this block that are done, and the words that they logged.
	instructions, words int
	unlogged            int // their accesses that needed no word
	// committed is the size of the block's record if the cursor has passed it, although the last
	// instruction is yet to run.
	committed int
}

// An emitter writes one fragment of translated code. States are not stored: to find the one at
// some offset, the fragment is emitted again with that offset as the query.
type emitter struct {
	assembler
	routines *routines

	state  state
	query  int
	answer state

	ops       []record.Op
	links     []link
	sideExits []sideExit
}

// A sideExit is a branch that leaves a block before its end. Its records have an id of their own:
// those of a block's side exits follow the block's.
type sideExit struct {
	at    int // of the branch's displacement
	state state
}

// A link is a jump's displacement, which is to lead to the translation of an address.
type link struct {
	at int
	to uint64
}

func (e *emitter) reset(origin, query int) {
	e.code, e.ops, e.links, e.sideExits = e.code[:0], e.ops[:0], e.links[:0], e.sideExits[:0]
	e.origin, e.query = origin, query
}

// become makes s the state from the next instruction on.
func (e *emitter) become(s state) {
	e.state = s
	if e.here() <= e.query {
		e.answer = s
	}
}

func (e *emitter) borrow(r x86.Reg) {
	e.store(slot(r).memory(), r)
	e.state.borrowed = e.state.borrowed.With(r)
	e.become(e.state)
}

func (e *emitter) giveBack(r x86.Reg) {
	e.load(r, slot(r).memory())
	e.state.borrowed &^= x86.RegSet(0).With(r)
	e.become(e.state)
}

// linked emits a jump, given its opcode, to the translation of an address.
func (e *emitter) linked(to uint64, opcode ...byte) {
	e.alignFor(len(opcode))
	e.bytes(opcode...)
	e.links = append(e.links, link{e.here(), to})
	e.uint32(0)
}

// leaveFor goes on at an address, with every register given back.
func (e *emitter) leaveFor(addr uint64) {
	e.become(state{pc: addr})
	e.linked(addr, jumpNear)
}

// trap hands the thread to the tracer, in the present state.
func (e *emitter) trap() {
	e.storeConstant32(siteSlot.memory(), uint32(e.here()))
	e.jump(e.routines.trap)
}

// dispatching is the state between an indirect jump and the block that it leads to.
var dispatching = state{fromTarget: true, borrowed: x86.RegSet(0).With(x86.RAX).With(x86.RCX)}

// dispatch jumps to the chain of landings for the target's low bits. It is emitted at every
// indirect jump, so that the processor predicts each on its own.
func (e *emitter) dispatch() {
	e.become(dispatching)
	e.load16(x86.RCX, targetSlot.memory())
	e.lea(x86.RAX, offset(x86.RIP, 0))
	e.load32(x86.RCX, x86.Memory{Base: x86.RAX, Index: x86.RCX, Scale: 4})
	e.lea(x86.RCX, x86.Memory{Base: x86.RAX, Index: x86.RCX, Scale: 1, Disp: routinesAt})
	e.bytes(0xff, 0xe1) // jmp rcx
}

// landing enters the translation of addr if that is the target, and otherwise tries the next.
func (e *emitter) landing(addr uint64, next int) {
	e.become(dispatching)
	e.load(x86.RAX, targetSlot.memory())
	e.constant(x86.RCX, -addr)
	e.lea(x86.RCX, x86.Memory{Base: x86.RAX, Index: x86.RCX, Scale: 1})
	e.bytes(jumpIfRCXZero, jumpNearSize)
	e.jump(next)
	e.giveBack(x86.RAX)
	e.giveBack(x86.RCX)
	e.leaveFor(addr)
}

// stub stands in for the translation of addr until there is one.
func (e *emitter) stub(addr uint64) {
	e.become(state{pc: addr})
	e.trap()
}

// routines holds the offsets of the code that all blocks share.
type routines struct {
	trap, trapSaved, trapEnd int
	syscall                  int
}

// sharedRoutines emits the routines. An empty chain of the dispatch table leads to the first.
func (e *emitter) sharedRoutines() {
	r := e.routines
	e.become(dispatching)
	e.storeConstant32(siteSlot.memory(), uint32(e.here()))
	r.trap = e.here()
	for i, register := range trapRegisters {
		e.store((trapSlots + slot(i)).memory(), register)
	}
	r.trapSaved = e.here()
	e.constant(x86.RAX, TrapSyscall)
	e.bytes(0x0f, 0x05)
	r.trapEnd = e.here()
	e.bytes(0x0f, 0x0b) // ud2, for a thread that has no tracer

	// Threads sleep here and not in blocks, whose memory may be reused meanwhile.
	const syscallSize = 2
	r.syscall = e.here()
	e.become(state{fromTarget: true, pc: ^uint64(syscallSize - 1)})
	e.bytes(0x0f, 0x05)
	e.become(state{fromTarget: true})
	e.load(x86.RCX, targetSlot.memory())
	e.borrow(x86.RAX)
	e.borrow(x86.RCX)
	e.dispatch()
}
