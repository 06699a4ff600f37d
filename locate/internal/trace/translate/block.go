package translate

import (
	"encoding/binary"
	"math/bits"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// A blockEmitter translates one run of instructions:
//
//	bail:  trap
//	entry: if the buffer is full, or the code has changed, goto bail
//	       borrow two registers that the block does not use
//	       for each instruction: log its addresses, and run it
//	       write the header, move the cursor, give the registers back
//	       jump on
//	for each side exit: the last two steps
type blockEmitter struct {
	*emitter
	*block
	cursor, spare x86.Reg
}

// spareRegisters are those that no instruction but syscall uses without naming them.
const spareRegisters x86.RegSet = 0xff00

func (e *emitter) block(b *block, insts []x86.Inst) (entry, gate int) {
	free := spareRegisters
	for i := range insts {
		free &^= insts[i].Mentions()
	}
	be := blockEmitter{e, b, x86.Reg(bits.TrailingZeros16(uint16(free))), x86.Reg(bits.Len16(uint16(free)) - 1)}
	entry, gate = be.prologue()
	for i := range insts {
		switch in, isLast := &insts[i], i == len(insts)-1; {
		case isAmidRun(insts, i):
			e.bytes(be.bytesOf(in)...)
			e.state.unlogged++
			be.finish(in)
		case !isTransfer(in):
			if be.instruction(in); isLast {
				be.leave(b.id)
			}
		case isLast:
			be.transfer(in)
		default:
			be.sideBranch(in)
		}
	}
	for i, exit := range e.sideExits {
		binary.LittleEndian.PutUint32(e.code[exit.at-e.origin:], uint32(e.here()-exit.at-4))
		e.become(exit.state)
		be.leave(b.id + 1 + uint64(i))
	}
	return entry, gate
}

// prologue returns the offsets of the entry and of the jump that tests for a full buffer.
func (e blockEmitter) prologue() (entry, gate int) {
	bail := e.here()
	e.become(state{pc: e.Start, borrowed: x86.RegSet(0).With(x86.RCX)})
	e.trap()

	entry = e.here()
	e.become(state{pc: e.Start})
	e.borrow(x86.RCX)
	sign := cursorSlot.memory()
	sign.Disp += 7
	e.load8(x86.RCX, sign)
	gate = e.here()
	e.bytes(jumpIfRCXZero, byte(bail-gate-2))
	if e.isMutable {
		e.compareCode(bail)
	}
	e.giveBack(x86.RCX)
	e.borrow(e.cursor)
	e.load(e.cursor, cursorSlot.memory())
	return entry, gate
}

// compareCode leaves for bail unless the original code is as it was when translated. Its loads are
// aligned, since a program may turn the alignment check on.
func (e blockEmitter) compareCode(bail int) {
	for code, addr := e.Code, e.Start; len(code) > 0; {
		e.constant(x86.RCX, addr)
		size, expected := 1, uint32(code[0])
		if addr%4 == 0 && len(code) >= 4 {
			size, expected = 4, binary.LittleEndian.Uint32(code)
			e.load32(x86.RCX, offset(x86.RCX, 0))
		} else {
			e.load8(x86.RCX, offset(x86.RCX, 0))
		}
		code, addr = code[size:], addr+uint64(size)
		e.lea32(x86.RCX, offset(x86.RCX, int64(int32(-expected))))
		e.bytes(jumpIfRCXZero, jumpNearSize)
		e.jump(bail)
	}
}

// temporary returns the spare register, which is borrowed when first needed.
func (e blockEmitter) temporary() x86.Reg {
	if !e.state.borrowed.Has(e.spare) {
		e.borrow(e.spare)
	}
	return e.spare
}

func (e blockEmitter) bytesOf(in *x86.Inst) []byte { return e.Code[in.Addr-e.Start:][:in.Len] }

// instruction translates one that leads to the next.
func (e blockEmitter) instruction(in *x86.Inst) {
	if in.Repeats() {
		e.repeated(in)
		return
	}
	e.logOperands(in)
	switch {
	case !in.HasMem || in.Mem.Base != x86.RIP:
		e.bytes(e.bytesOf(in)...)
		e.finish(in)
	case in.IsLEA() && in.Wide && !in.Mem.Addr32:
		e.constant(in.Reg, uint64(in.Mem.Disp))
		e.finish(in)
	default:
		free := x86.RegSet(0).With(x86.RBP).With(x86.RSI).With(x86.RDI) &^ in.Mentions()
		base := x86.Reg(bits.TrailingZeros16(uint16(free)))
		e.borrow(base)
		e.constant(base, uint64(in.Mem.Disp))
		e.code = in.AppendRebased(e.code, e.bytesOf(in), base)
		e.finish(in)
		e.giveBack(base)
	}
}

// finish notes that an instruction has had its effect.
func (e blockEmitter) finish(in *x86.Inst) {
	e.become(state{pc: in.End(), borrowed: e.state.borrowed, instructions: e.state.instructions + 1, words: len(e.ops), unlogged: e.state.unlogged})
}

// sideBranch translates a branch that the block goes on after.
func (e blockEmitter) sideBranch(in *x86.Inst) {
	e.bytes(0x0f, 0x80|in.Opcode&15)
	e.uint32(0)
	e.finish(in)
	taken := e.state
	taken.pc = in.Target
	e.sideExits = append(e.sideExits, sideExit{e.here() - 4, taken})
}

// leave completes the record of what has run, and goes on at the next instruction.
func (e blockEmitter) leave(id uint64) {
	e.commit(id, e.state.words, state{pc: e.state.pc})
	e.leaveFor(e.state.pc)
}

// commitBeforeLast completes the record of the whole block, whose last instruction is yet to run.
func (e blockEmitter) commitBeforeLast() {
	after := e.state
	after.committed = 1 + len(e.ops)
	e.commit(e.id, len(e.ops), after)
}

// commit writes the header, moves the cursor, and gives the registers back.
func (e blockEmitter) commit(id uint64, words int, after state) {
	header := record.Header(id, words)
	e.storeConstant32(behindGS(e.cursor, 0), uint32(header))
	e.storeConstant32(behindGS(e.cursor, 4), uint32(header>>32))
	e.lea(e.cursor, offset(e.cursor, 8*int64(1+words)))
	e.store(cursorSlot.memory(), e.cursor)
	after.borrowed = e.state.borrowed
	e.become(after)
	e.giveBack(e.cursor)
	if e.state.borrowed.Has(e.spare) {
		e.giveBack(e.spare)
	}
}

// isTransfer reports whether an instruction cannot simply be copied, because it goes elsewhere.
func isTransfer(in *x86.Inst) bool {
	return in.Flow != x86.Next && in.Flow != x86.Halt && (in.Flow != x86.Syscall || in.Is(x86.SyscallCode))
}

func endingOf(in *x86.Inst) record.Ending {
	switch in.Flow {
	case x86.Call, x86.IndirectCall:
		return record.Calls
	case x86.Return:
		return record.Returns
	case x86.IndirectJump:
		return record.Leaps
	}
	return record.Continues
}

// transfer ends the block. Until its very last step it can be abandoned and done again.
func (e blockEmitter) transfer(in *x86.Inst) {
	e.logOperands(in)
	switch in.Flow {
	case x86.Jump:
		e.commitBeforeLast()
		e.linked(in.Target, jumpNear)
	case x86.Branch:
		e.commitBeforeLast()
		e.branch(in)
	case x86.Call:
		e.storeReturnAddress(in)
		e.commitBeforeLast()
		e.lea(x86.RSP, offset(x86.RSP, -8))
		e.leaveFor(in.Target)
	case x86.Syscall:
		e.constant(e.temporary(), in.End())
		e.store(targetSlot.memory(), e.spare)
		e.commitBeforeLast()
		e.jump(e.routines.syscall)
	default:
		e.indirect(in)
	}
}

func (e blockEmitter) storeReturnAddress(in *x86.Inst) {
	e.constant(e.temporary(), in.End())
	e.store(offset(x86.RSP, -8), e.spare)
}

func (e blockEmitter) branch(in *x86.Inst) {
	switch {
	case in.IsCountedBranch(): // these have only a short form
		e.bytes(e.bytesOf(in)...)
		distanceAt := len(e.code) - 1
		e.leaveFor(in.End())
		e.code[distanceAt] = byte(len(e.code) - distanceAt - 1)
		e.leaveFor(in.Target)
		return
	case in.IsTransactionBegin():
		e.linked(in.Target, 0xc7, 0xf8)
	default:
		e.linked(in.Target, 0x0f, 0x80|in.Opcode&15)
	}
	e.leaveFor(in.End())
}

func (e blockEmitter) indirect(in *x86.Inst) {
	target, stackMove := in.RM, int64(0)
	switch {
	case in.Flow == x86.Return:
		target, stackMove = e.temporary(), 8+int64(uint16(in.Imm))
		e.load(target, offset(x86.RSP, 0))
	case in.HasMem:
		operand := offset(e.address(in.Mem), 0)
		operand.Segment, target = in.Mem.Segment, e.temporary()
		e.load(target, operand)
	}
	e.store(targetSlot.memory(), target)
	if in.Flow == x86.IndirectCall {
		e.storeReturnAddress(in)
		stackMove = -8
	}
	e.commitBeforeLast()
	e.borrow(x86.RAX)
	e.borrow(x86.RCX)
	if stackMove != 0 {
		e.lea(x86.RSP, offset(x86.RSP, stackMove))
	}
	e.dispatch()
}
