package lift

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// calculate describes integer arithmetic, and passes the other instructions on.
func (ops *Ops) calculate(in *x86.Inst) {
	full := in.OperandSize()
	size := in.ByteOrOperandSize()
	if in.Code() <= x86.CmpRAXWithImm {
		ops.basic(in, size)
		return
	}
	switch in.Code() {
	case x86.ArithmeticImm8, x86.ArithmeticImm, x86.ArithmeticShortImm:
		ops.combine(in.Digit(), rm(in, size), constant(in.Imm, size))
	case x86.Test8, x86.Test:
		ops.test(rm(in, size), reg(in, size))
	case x86.TestRAX8, x86.TestRAX:
		ops.test(register(x86.RAX, size), constant(in.Imm, size))
	case x86.Imul:
		ops.multiply(reg(in, full), reg(in, full), rm(in, full))
	case x86.ImulImm, x86.ImulShortImm:
		ops.multiply(reg(in, full), rm(in, full), constant(in.Imm, full))
	case x86.ShiftByImm8, x86.ShiftByImm:
		ops.shift(in.Digit(), rm(in, size), constant(in.Imm, 1))
	case x86.ShiftByOne8, x86.ShiftByOne:
		ops.shift(in.Digit(), rm(in, size), constant(1, 1))
	case x86.ShiftByCL8, x86.ShiftByCL:
		ops.shift(in.Digit(), rm(in, size), register(x86.RCX, 1))
	case x86.Unary8, x86.Unary:
		ops.unary(in, rm(in, size))
	case x86.IncDec8, x86.IncDec:
		ops.step(in.Digit(), rm(in, size))
	default:
		ops.outline(in)
	}
}

// basic describes the first opcodes, whose bits hold an operation and the form of its operands.
func (ops *Ops) basic(in *x86.Inst, size uint16) {
	const intoRM, intoReg = 0, 1
	operation := in.Opcode >> 3
	switch form := in.Opcode >> 1 & 3; form {
	case intoRM:
		ops.combine(operation, rm(in, size), reg(in, size))
	case intoReg:
		ops.combine(operation, reg(in, size), rm(in, size))
	default:
		ops.combine(operation, register(x86.RAX, size), constant(in.Imm, size))
	}
}

// combinations are in the order of their encoding. The last only compares.
var combinations = [8]Kind{Add, Or, AddWithCarry, SubtractWithBorrow, And, Subtract, Xor, Subtract}

func (ops *Ops) combine(operation uint8, a, b Operand) {
	const compare = 7
	op := Op{Kind: combinations[operation], Flags: SetsFlags, To: a, A: a, B: b}
	if operation == compare {
		op.To = Operand{}
	}
	ops.add(op)
}

func (ops *Ops) test(a, b Operand) { ops.add(Op{Kind: And, Flags: SetsFlags, A: a, B: b}) }

func (ops *Ops) multiply(to, a, b Operand) {
	ops.add(Op{Kind: Multiply, To: to, A: a, B: b})
	ops.forgetFlags()
}

func (ops *Ops) step(digit uint8, a Operand) {
	const increment = 0
	kind := Subtract
	if digit == increment {
		kind = Add
	}
	ops.add(Op{Kind: kind, Flags: SetsFlagsButCarry, To: a, A: a, B: constant(1, a.Size)})
}

func (ops *Ops) shift(digit uint8, a, count Operand) {
	const (
		rol = iota
		ror
		rcl
		rcr
		shl
		shr
		sal
		sar
	)
	op := Op{Flags: SetsFlags, To: a, A: a, B: count}
	switch digit {
	case shl, sal:
		op.Kind = ShiftLeft
	case shr:
		op.Kind = ShiftRight
	case sar:
		op.Kind = ShiftRightSigned
	case rol:
		op.Kind = RotateLeft
		op.Flags = KeepsFlags
	case ror:
		op.Kind = RotateRight
		op.Flags = KeepsFlags
	case rcl, rcr:
		if a.Place == Memory {
			ops.add(Op{Kind: Touch})
		}
		op = Op{Kind: Forget, To: a}
	}
	ops.add(op)
	if op.Flags != SetsFlags {
		ops.forgetFlags()
	}
}

func (ops *Ops) unary(in *x86.Inst, a Operand) {
	const (
		test = iota
		testAlias
		not
		neg
		mul
		imul
		div
		idiv
	)
	switch in.Digit() {
	case test, testAlias:
		ops.test(a, constant(in.Imm, a.Size))
	case not:
		ops.add(Op{Kind: Not, To: a, A: a})
	case neg:
		ops.add(Op{Kind: Negate, Flags: SetsFlags, To: a, A: a})
	case mul:
		ops.wide(MultiplyWide, a)
	case imul:
		ops.wide(MultiplyWideSigned, a)
	case div:
		ops.wide(Divide, a)
	case idiv:
		ops.wide(DivideSigned, a)
	}
}

func (ops *Ops) wide(kind Kind, b Operand) {
	lower := register(x86.RAX, b.Size)
	ops.add(Op{Kind: kind, To: lower, Upper: upperHalf(b.Size), A: lower, B: b})
	ops.forgetFlags()
}
