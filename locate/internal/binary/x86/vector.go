package x86

// elementSize is the width that the W bit selects.
func (in *Inst) elementSize() uint16 { return pick[uint16](in.Wide, 8, 4) }

// vectorSize is the size of the memory operand of an MMX, SSE, AVX or AVX-512 instruction.
func (in *Inst) vectorSize() uint16 {
	full := uint16(in.VecLen)
	switch {
	case in.broadcast && in.Map >= 5:
		return 2
	case in.broadcast, in.Class == Gather:
		return in.elementSize()
	case in.Map == 1:
		return in.sizeIn0F(full)
	case in.Map == 2:
		return in.sizeIn0F38(full)
	case in.Map == 3:
		return in.sizeIn0F3A(full)
	case in.Map == 5 && (in.Prefix == 0xf3 || in.Opcode&0xee == 0x6e): // half-precision scalars
		return 2
	}
	return full
}

// packedSize is full, but for the MMX form of an integer instruction.
func (in *Inst) packedSize(full uint16) uint16 {
	return pick(in.Encoding == Legacy && in.Prefix == 0, 8, full)
}

// byPrefix chooses among the four instructions that share an opcode.
func (in *Inst) byPrefix(none, with66, withF3, withF2 uint16) uint16 {
	switch in.Prefix {
	case 0x66:
		return with66
	case 0xf3:
		return withF3
	case 0xf2:
		return withF2
	}
	return none
}

func (in *Inst) sizeIn0F(full uint16) uint16 {
	element := in.elementSize()
	widened := pick(in.Encoding == EVEX && in.Wide, full, full/2)
	switch in.Opcode {
	case 0x10, 0x11, 0x2b, 0x51, 0x52, 0x53, 0x58, 0x59, 0x5c, 0x5d, 0x5e, 0x5f, 0xc2: // ps, pd, ss, sd
		return in.byPrefix(full, full, 4, 8)
	case 0x12, 0x13, 0x16, 0x17: // halves and duplicates
		return in.byPrefix(8, 8, full, pick(full == 16, 8, full))
	case 0x14, 0x15, 0x28, 0x29, 0x54, 0x55, 0x56, 0x57, 0x5b, 0xc6:
		return full
	case 0x2a:
		return in.byPrefix(8, 8, element, element)
	case 0x2c, 0x2d, 0x2e, 0x2f:
		return pick(in.Opcode < 0x2e, in.byPrefix(8, 16, 4, 8), in.byPrefix(4, 8, 4, 8))
	case 0x5a:
		return in.byPrefix(full/2, full, 4, 8)
	case 0x60, 0x61, 0x62: // punpckl
		return in.byPrefix(4, full, full, full)
	case 0x6e, 0x7e: // movd, movq
		return in.byPrefix(element, element, 8, 8)
	case 0x78, 0x79:
		return in.byPrefix(full, widened, 4, 8)
	case 0x7a:
		return in.byPrefix(full, widened, widened, full)
	case 0x7b:
		return in.byPrefix(full, widened, element, element)
	case 0x90, 0x91: // kmov
		return pick[uint16](in.Wide, 4, 1) * in.byPrefix(2, 1, 1, 1)
	case 0xae: // vldmxcsr, vstmxcsr
		return 4
	case 0xc4: // pinsrw
		return 2
	case 0xd1, 0xd2, 0xd3, 0xe1, 0xe2, 0xf1, 0xf2, 0xf3: // a shift count
		return in.packedSize(16)
	case 0xd6:
		return 8
	case 0xe6:
		return in.byPrefix(full, full, widened, full)
	}
	return in.packedSize(full)
}

// changesWidth reports whether the instruction is of the pmovsx, pmovzx and vpmov families.
func (in *Inst) changesWidth() bool {
	row := in.Opcode >> 4
	return in.Opcode&15 <= 5 && (row == 2 || row == 3 || row == 1 && in.Prefix == 0xf3)
}

func (in *Inst) sizeIn0F38(full uint16) uint16 {
	op := in.Opcode
	isScalarFMA := 0x99 <= op && op <= 0xbf && op&9 == 9
	switch {
	case in.changesWidth():
		return full / [6]uint16{2, 4, 8, 2, 4, 2}[op&15]
	case op < 0x20 && in.Encoding == Legacy:
		return in.packedSize(full)
	case op == 0x49: // ldtilecfg, sttilecfg
		return 64
	case op == 0x13: // vcvtph2ps
		return full / 2
	case op&0xbc == 0x18: // broadcasts
		return 4 << (op & 3)
	case op&0xfe == 0x78:
		return 1 << (op & 1)
	case isScalarFMA, op >= 0xf0:
		return in.elementSize()
	case in.Encoding == EVEX && (op == 0x2d || op == 0x43 || op == 0x4d || op == 0x4f || op == 0xcb || op == 0xcd):
		return in.elementSize()
	}
	return full
}

func (in *Inst) sizeIn0F3A(full uint16) uint16 {
	switch in.Opcode {
	case 0x14, 0x20:
		return 1
	case 0x15:
		return 2
	case 0x0a, 0x17, 0x21, 0x6a, 0x6e, 0x7a, 0x7e:
		return 4
	case 0x0b, 0x6b, 0x6f, 0x7b, 0x7f:
		return 8
	case 0x18, 0x19, 0x38, 0x39:
		return 16
	case 0x1a, 0x1b, 0x3a, 0x3b:
		return 32
	case 0x16, 0x22, 0x27, 0x51, 0x55, 0x57, 0x67, 0xf0:
		return in.elementSize()
	case 0x1d: // vcvtps2ph
		return full / 2
	case 0x0f: // palignr
		return in.packedSize(full)
	}
	return full
}

func (in *Inst) isVectorStore() bool {
	switch op := in.Opcode; in.Map {
	case 1, 5:
		switch op {
		case 0x11, 0x13, 0x17, 0x29, 0x2b, 0x7f, 0x91, 0xd6, 0xe7:
			return true
		}
		return op == 0x7e && in.Prefix != 0xf3 || op == 0xae && in.Digit() == 3
	case 2:
		switch op {
		case 0x2e, 0x2f, 0x63, 0x8a, 0x8b, 0x8e, 0xa0, 0xa1, 0xa2, 0xa3:
			return true
		case 0x49: // sttilecfg
			return in.Prefix == OperandSizePrefix
		}
		return in.changesWidth() && in.Prefix == 0xf3
	case 3:
		switch op {
		case 0x14, 0x15, 0x16, 0x17, 0x19, 0x1b, 0x1d, 0x39, 0x3b:
			return true
		}
	}
	return false
}

// displacementUnit is what EVEX multiplies a one-byte displacement by: the size of the operand,
// except that compressing and expanding moves count in elements.
func (in *Inst) displacementUnit() uint16 {
	switch {
	case in.Map == 2 && in.Opcode&0xfe == 0x62:
		return in.elementSize() / 4
	case in.Map == 2 && in.Opcode&0xfc == 0x88:
		return in.elementSize()
	}
	return in.Mem.Size
}
