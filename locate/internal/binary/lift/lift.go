package lift

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// Lift replaces the operations with those of an instruction, and reuses their memory.
func (ops *Ops) Lift(in *x86.Inst) {
	*ops = (*ops)[:0]
	switch {
	case in.Flow != x86.Next:
		ops.transfer(in)
	case in.Class == x86.Padding:
	case in.Flushes():
		ops.add(Op{Kind: Flush})
	case in.Class == x86.Prefetch:
		ops.add(Op{Kind: Touch})
	case in.Class == x86.Fence:
		ops.fence(in)
	case in.Class == x86.Timer:
		ops.readTimer(in.Clock())
	case in.Class == x86.String:
		ops.stringInstruction(in)
	case in.Encoding != x86.Legacy:
		ops.outline(in)
	default:
		ops.legacy(in)
	}
}

func (ops *Ops) add(op Op)             { *ops = append(*ops, op) }
func (ops *Ops) move(to, from Operand) { ops.add(Op{Kind: Move, To: to, A: from}) }
func (ops *Ops) forget(to Operand)     { ops.add(Op{Kind: Forget, To: to}) }
func (ops *Ops) forgetFlags()          { ops.add(Op{Kind: ForgetFlags}) }
func (ops *Ops) push(from Operand)     { ops.add(Op{Kind: Push, A: from}) }
func (ops *Ops) pop(to Operand)        { ops.add(Op{Kind: Pop, To: to}) }

// legacy describes the instructions that move data, and passes the others on.
func (ops *Ops) legacy(in *x86.Inst) {
	full := in.OperandSize()
	size := in.ByteOrOperandSize()
	switch in.Code() {
	case x86.MovToRM8, x86.MovToRM:
		ops.move(rm(in, size), reg(in, size))
	case x86.MovToReg8, x86.MovToReg:
		ops.move(reg(in, size), rm(in, size))
	case x86.MovFixedToRAX8, x86.MovFixedToRAX:
		ops.move(register(x86.RAX, size), rm(in, size))
	case x86.MovRAXToFixed8, x86.MovRAXToFixed:
		ops.move(rm(in, size), register(x86.RAX, size))
	case x86.MovImmToRM8, x86.MovImmToRM:
		isAbort := in.Digit() != 0
		if !isAbort {
			ops.move(rm(in, size), constant(in.Imm, size))
		}
	case x86.MovImmToReg8:
		ops.move(rm(in, 1), constant(in.Imm, 1))
	case x86.MovImmToReg:
		ops.move(rm(in, full), constant(in.Imm, full))
	case x86.Movnti:
		ops.move(rm(in, full), reg(in, full))
	case x86.MovzxByte:
		ops.move(reg(in, full), rm(in, 1))
	case x86.MovzxWord:
		ops.move(reg(in, full), rm(in, 2))
	case x86.MovsxByte:
		ops.add(Op{Kind: Extend, To: reg(in, full), A: rm(in, 1)})
	case x86.MovsxWord:
		ops.add(Op{Kind: Extend, To: reg(in, full), A: rm(in, 2)})
	case x86.Movsxd:
		ops.add(Op{Kind: Extend, To: reg(in, full), A: rm(in, min(full, 4))})
	case x86.ExtendRAX:
		ops.add(Op{Kind: Extend, To: register(x86.RAX, full), A: register(x86.RAX, full/2)})
	case x86.ExtendIntoRDX:
		signBit := constant(int64(8*full-1), 1)
		ops.add(Op{Kind: ShiftRightSigned, To: upperHalf(full), A: register(x86.RAX, full), B: signBit})
	case x86.Lea:
		if in.HasMem {
			ops.move(reg(in, full), Operand{Place: Address, Size: WordSize})
		}
	case x86.Xchg8, x86.Xchg:
		ops.exchange(rm(in, size), reg(in, size))
	case x86.XchgWithRAX:
		isPause := in.RM&7 == x86.RAX && in.Prefix == x86.RepPrefix
		if !isPause {
			ops.exchange(rm(in, full), register(x86.RAX, full))
		}
	case x86.Cmovcc:
		ops.add(Op{Kind: Select, Condition: encodedCondition(in), To: reg(in, full), A: reg(in, full), B: rm(in, full)})
	case x86.Setcc:
		ops.add(Op{Kind: Test, Condition: encodedCondition(in), To: rm(in, 1)})
	case x86.PushFS, x86.PushGS, x86.PopFS, x86.PopGS:
		ops.stack(in)
	default:
		if in.Stack != 0 {
			ops.stack(in)
		} else {
			ops.calculate(in)
		}
	}
}

// exchange writes the register last, since the address of the other operand may depend on it.
func (ops *Ops) exchange(other, register Operand) {
	held := Operand{Place: Temporary, Size: register.Size}
	ops.move(held, other)
	ops.move(other, register)
	ops.move(register, held)
}

func (ops *Ops) stack(in *x86.Inst) {
	size := slotSize(in)
	switch in.Code() {
	case x86.PushImm, x86.PushShortImm:
		ops.push(constant(in.Imm, size))
	case x86.Pushf, x86.PushFS, x86.PushGS:
		ops.push(Operand{Place: Unknown, Size: size})
	case x86.Pop, x86.PopRM:
		ops.pop(rm(in, size))
	case x86.PopFS, x86.PopGS:
		ops.pop(Operand{Size: size})
	case x86.Popf:
		ops.pop(Operand{Size: size})
		ops.forgetFlags()
	case x86.Leave:
		ops.move(whole(x86.RSP), whole(x86.RBP))
		ops.pop(register(x86.RBP, size))
	case x86.Enter:
		ops.enter(in)
	default:
		ops.push(rm(in, size))
	}
}

// enter leaves undescribed the frames of nested procedures, which no compiler makes in this way.
func (ops *Ops) enter(in *x86.Inst) {
	frameSize := int64(uint16(in.Imm))
	isNested := in.Imm != frameSize
	ops.push(register(x86.RBP, slotSize(in)))
	if isNested || slotSize(in) != WordSize {
		ops.forget(whole(x86.RBP))
		ops.forget(whole(x86.RSP))
		return
	}
	ops.move(whole(x86.RBP), whole(x86.RSP))
	ops.add(Op{Kind: Subtract, To: whole(x86.RSP), A: whole(x86.RSP), B: constant(frameSize, WordSize)})
}

func (ops *Ops) fence(in *x86.Inst) {
	ops.add(Op{Kind: Fence})
	if in.Is(x86.Cpuid) {
		ops.forgetOutputs(in, toRAX|toRBX|toRCX|toRDX)
	}
}

func (ops *Ops) readTimer(clock x86.Clock) {
	if clock.Waits() {
		ops.add(Op{Kind: Fence})
	}
	switch clock {
	case x86.RDTSCP:
		ops.forget(whole(x86.RCX))
	case x86.RDPRU:
		ops.forgetFlags()
	}
	ops.add(Op{Kind: ReadTimer, Clock: clock, To: register(x86.RAX, 4), Upper: register(x86.RDX, 4)})
}

// stringInstruction takes the direction to be forward, as every ABI has it between functions.
func (ops *Ops) stringInstruction(in *x86.Inst) {
	source, destination := in.StringAccess()
	ops.add(Op{Kind: Scan})
	switch {
	case destination == x86.Write:
		ops.fill(in)
	case in.Is(x86.Lods8), in.Is(x86.Lods):
		ops.forget(whole(x86.RAX))
	default:
		ops.forgetFlags()
	}
	if in.Repeats() {
		ops.forget(whole(x86.RCX))
	}
	if source != 0 {
		ops.forget(whole(x86.RSI))
	}
	if destination != 0 {
		ops.forget(whole(x86.RDI))
	}
}

func (ops *Ops) fill(in *x86.Inst) {
	size := constant(int64(in.Mem.Size), WordSize)
	if in.Repeats() {
		total := Operand{Place: Temporary, Size: WordSize}
		ops.add(Op{Kind: Multiply, To: total, A: size, B: counter(in)})
		size = total
	}
	ops.add(Op{Kind: Fill, A: whole(x86.RDI), B: size})
}
