package x86

// describeMemory sets the size and direction of the memory operand.
func (d *decoder) describeMemory() {
	if !d.HasMem {
		return
	}
	var isScalar bool
	if d.Encoding == Legacy {
		d.Mem.Size, d.Access, isScalar = d.scalarOperand()
	}
	if !isScalar {
		d.Mem.Size, d.Access = d.vectorSize(), pick(d.isVectorStore(), Write, Read)
	}
	if d.IsCompareAndAdd() {
		d.Mem.Size = d.elementSize()
		d.Access = Read | Write
	}
	if d.Encoding == EVEX && d.shortDisp {
		d.Mem.Disp *= int64(d.displacementUnit())
	}
}

// IsCompareAndAdd reports whether the instruction is of the cmpccxadd family.
func (in *Inst) IsCompareAndAdd() bool {
	return in.Encoding != Legacy && in.Map == 2 && in.Opcode&0xf0 == 0xe0
}

// scalarOperand describes the operand of a legacy instruction, unless it is one of MMX or SSE.
func (in *Inst) scalarOperand() (size uint16, access Access, ok bool) {
	switch op := in.Opcode; {
	case in.Map == 0:
		size, access = in.oneByteOperand()
		return size, access, true
	case in.Map == 1:
		return in.twoByteOperand()
	case in.Map != 2 || op < 0xf0:
		return 0, 0, false
	case op <= 0xf1 && in.Prefix == 0xf2: // crc32
		return in.ByteOrOperandSize(), Read, true
	case op <= 0xf1: // movbe
		return in.OperandSize(), pick(op == 0xf0, Read, Write), true
	case op == 0xf8: // movdir64b
		return 64, Read, true
	case op == 0xfc: // aadd and its like
		return in.elementSize(), Read | Write, true
	default: // adcx, adox, movdiri
		return in.elementSize(), pick(op == 0xf9, Write, Read), true
	}
}

func (in *Inst) oneByteOperand() (uint16, Access) {
	size, digit := in.ByteOrOperandSize(), in.Digit()
	switch op := in.Opcode; {
	case op < 0x38:
		return size, pick(op&2 == 0, Read|Write, Read)
	case op == 0x63: // movsxd
		return 4, Read
	case op&0xfc == 0x80:
		return size, pick(digit == 7, Read, Read|Write)
	case op&0xfe == 0x86, op&0xfe == 0xc0, op&0xfc == 0xd0: // xchg, shifts
		return size, Read | Write
	case op&0xfe == 0x88, op&0xfe == 0xa2, op&0xfe == 0xc6: // mov
		return size, Write
	case op == 0x8c, op == 0x8e: // segment selectors
		return 2, pick(op == 0x8c, Write, Read)
	case op == 0x8d: // lea
		return 0, 0
	case op == 0x8f: // pop
		return 8, Write
	case op&0xf8 == 0xd8:
		return x87Operand(op&7, digit)
	case op&0xfe == 0xf6: // of group 3, not and neg write
		return size, pick(digit&6 == 2, Read|Write, Read)
	case op >= 0xfe && digit < 2: // inc, dec
		return size, Read | Write
	case op == 0xff: // call, jmp, push
		return 8, Read
	}
	return size, Read
}

var x87Sizes = [8][8]uint16{
	{4, 4, 4, 4, 4, 4, 4, 4},
	{4, 4, 4, 4, 28, 2, 28, 2},
	{4, 4, 4, 4, 4, 4, 4, 4},
	{4, 4, 4, 4, 4, 10, 4, 10},
	{8, 8, 8, 8, 8, 8, 8, 8},
	{8, 8, 8, 8, 108, 8, 108, 2},
	{2, 2, 2, 2, 2, 2, 2, 2},
	{2, 2, 2, 2, 10, 8, 10, 8},
}

func x87Operand(row, digit uint8) (uint16, Access) {
	const storingDigits = 1<<1 | 1<<2 | 1<<3 | 1<<6 | 1<<7
	return x87Sizes[row][digit], pick(row&1 == 1 && storingDigits>>digit&1 == 1, Write, Read)
}

func (in *Inst) twoByteOperand() (size uint16, access Access, ok bool) {
	size, access = in.OperandSize(), Read
	switch op := in.Opcode; {
	case in.Class == Flush, in.Class == WriteBack, in.Class == Prefetch:
		size, access = 1, 0
	case op == 0x0d, op&0xf8 == 0x18, in.Flow == Halt: // hints and long nops
		size, access = 0, 0
	case op <= 0x03: // descriptor tables
		size = 2
	case op&0xf0 == 0x90: // setcc
		size, access = 1, Write
	case op == 0xae:
		size, access = stateOperand(in.Digit())
	case op == 0xb6, op == 0xb7, op == 0xbe, op == 0xbf: // movzx, movsx
		size = 1 + uint16(op&1)
	case op&0xfe == 0xb0, op&0xfe == 0xc0: // cmpxchg, xadd
		size, access = in.ByteOrOperandSize(), Read|Write
	case op&0xf6 == 0xa4, op == 0xab, op == 0xb3, op == 0xbb, op == 0xba && in.Digit() > 4: // shld, bts
		access = Read | Write
	case op == 0xc3: // movnti
		access = Write
	case op == 0xc7 && in.Digit() == 1: // cmpxchg8b, cmpxchg16b
		size, access = 2*in.elementSize(), Read|Write
	case op == 0xc7: // xrstors, xsavec, xsaves
		size, access = stateSize, pick(in.Digit() == 3, Read, Write)
	case op&0xf0 != 0x40 && (op < 0xa0 || op > 0xbf):
		return 0, 0, false
	}
	return size, access, true
}

// stateSize is the part of a saved processor state whose size does not depend on the processor.
const stateSize = 512

func stateOperand(digit uint8) (uint16, Access) {
	switch digit {
	case 2: // ldmxcsr
		return 4, Read
	case 3: // stmxcsr
		return 4, Write
	}
	return stateSize, pick(digit&1 == 1, Read, Write)
}
