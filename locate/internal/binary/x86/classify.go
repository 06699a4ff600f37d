package x86

// classify sets the flow, the class and the implicit use of the stack.
func (in *Inst) classify() {
	if in.Encoding != Legacy {
		return
	}
	switch in.Map {
	case 0:
		in.classifyOneByte()
	case 1:
		in.classifyTwoByte()
	}
	if in.Flow == Jump || in.Flow == Branch || in.Flow == Call {
		in.Target = in.End() + uint64(in.Imm)
	}
}

// IsTransactionBegin reports whether the instruction is xbegin, a Branch to its abort handler.
func (in *Inst) IsTransactionBegin() bool { return in.Is(MovImmToRM) && !in.HasMem && in.Digit() == 7 }

// IsCountedBranch reports whether the instruction is loop, loope, loopne or jrcxz.
func (in *Inst) IsCountedBranch() bool { return in.Flow == Branch && in.Opcode&0xfc == 0xe0 }

func (in *Inst) classifyOneByte() {
	switch op := in.Opcode; {
	case op&0xf0 == 0x70, op&0xfc == 0xe0, in.IsTransactionBegin():
		in.Flow = Branch
	case op == 0xe9, op == 0xeb:
		in.Flow = Jump
	case op == 0xe8:
		in.Flow, in.Stack = Call, Write
	case op == 0xc2, op == 0xc3:
		in.Flow, in.Stack = Return, Read
	case op == 0xca, op == 0xcb, op == 0xcf:
		in.Flow = Far
	case op == 0xf4:
		in.Flow = Halt
	case op == 0xcd:
		in.Flow = Syscall
	case op&0xf8 == 0x50, op == 0x68, op == 0x6a, op == 0x9c, op == 0xc8:
		in.Stack = Write
	case op&0xf8 == 0x58, op == 0x8f, op == 0x9d, op == 0xc9:
		in.Stack = Read
	case op == 0xcc, op == 0x90 && in.RM == RAX && in.Prefix != 0xf3:
		in.Class = Padding
	case 0xa4 <= op && op <= 0xaf && op&^1 != 0xa8:
		in.Class, in.Mem.Size = String, in.ByteOrOperandSize()
	case op == 0x8e && in.Digit() == 5:
		in.Class = SetsGSBase
	case op == 0xff:
		in.classifyGroup5()
	}
}

func (in *Inst) classifyGroup5() {
	switch in.Digit() {
	case 2:
		in.Flow, in.Stack = IndirectCall, Write
	case 3, 5:
		in.Flow = Far
	case 4:
		in.Flow = IndirectJump
	case 6:
		in.Stack = Write
	}
}

func (in *Inst) classifyTwoByte() {
	switch op := in.Opcode; {
	case op&0xf0 == 0x80:
		in.Flow = Branch
	case op == 0x05:
		in.Flow = Syscall
	case op == 0x0b, op == 0xb9, op == 0xff:
		in.Flow = Halt
	case op == 0x34:
		in.Flow = Far
	case op == 0x31, op == 0x33:
		in.Class = Timer
	case op == 0xa2:
		in.Class = Fence
	case op == 0x1f:
		in.Class = Padding
	case in.HasMem && (op == 0x0d || op == 0x18 && in.Digit() < 4):
		in.Class = Prefetch
	case op == 0xa9, op == 0xb5:
		in.Class = SetsGSBase
	case op == 0x01 && !in.HasMem:
		in.classifyGroup7()
	case op == 0xae:
		in.classifyGroup15()
	}
}

func (in *Inst) classifyGroup7() {
	switch in.SystemForm() {
	case Rdtscp, Rdpru:
		in.Class = Timer
	case Serialize:
		in.Class = Fence
	}
}

func (in *Inst) classifyGroup15() {
	switch digit := in.Digit(); {
	case in.HasMem && digit == flushDigit:
		in.Class = Flush
	case in.HasMem && digit == writeBackDigit && in.Prefix == OperandSizePrefix:
		in.Class = WriteBack
	case !in.HasMem && digit >= 5 && in.Prefix == 0:
		in.Class = Fence
	case !in.HasMem && digit == 3 && in.Prefix == 0xf3:
		in.Class = SetsGSBase
	}
}
