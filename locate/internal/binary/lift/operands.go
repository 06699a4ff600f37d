package lift

import "github.com/pinspot/pinspot/locate/internal/binary/x86"

// WordSize is the size of a whole register, of an address, and of a slot of the stack.
const WordSize = 8

func register(r x86.Reg, size uint16) Operand { return Operand{Place: Register, Reg: r, Size: size} }

func whole(r x86.Reg) Operand { return register(r, WordSize) }

func constant(value int64, size uint16) Operand {
	return Operand{Place: Constant, Size: size, Value: value}
}

// encoded returns the register that a field names. Without REX, the bytes from 4 on are AH to BH.
func encoded(in *x86.Inst, r x86.Reg, size uint16) Operand {
	if size == 1 && r >= x86.RSP && !in.HasREX() {
		return Operand{Place: HighByte, Reg: r - x86.RSP, Size: 1}
	}
	return register(r, size)
}

func reg(in *x86.Inst, size uint16) Operand { return encoded(in, in.Reg, size) }

// rm returns the register or memory that ModRM or the opcode names.
func rm(in *x86.Inst, size uint16) Operand {
	if in.HasMem {
		return Operand{Place: Memory, Size: size}
	}
	return encoded(in, in.RM, size)
}

// upperHalf is where a product goes on from RAX, and where a remainder goes.
func upperHalf(size uint16) Operand {
	if size == 1 {
		return Operand{Place: HighByte, Reg: x86.RAX, Size: 1}
	}
	return register(x86.RDX, size)
}

// slotSize is how much a push or pop moves.
func slotSize(in *x86.Inst) uint16 {
	if in.OperandSize() == 2 {
		return 2
	}
	return WordSize
}
