package x86

// IsVector reports whether the register fields of an instruction name vector registers, as those
// of MMX, SSE and AVX do.
func (in *Inst) IsVector() bool {
	op := in.Opcode
	switch in.Map {
	case 0:
		return false
	case 1:
		return op&0xf8 == 0x10 || op&0xf8 == 0x28 || 0x50 <= op && op <= 0x7f || op == 0xc2 || 0xc4 <= op && op <= 0xc6 || op >= 0xd0
	}
	return op < 0xf0
}

// VectorRole is which way values pass between the operands of a vector instruction. It is exact
// for the moves and conversions that compilers use on scalars, and takes the rest to combine.
type VectorRole uint8

// The roles. The other operand is VVVV, or in the legacy encoding Reg itself.
const (
	Combines     VectorRole = iota // Reg depends on RM and the other operand
	Cancels                        // likewise, but not if those are one register
	Copies                         // Reg depends on RM alone
	TakesGeneral                   // likewise, and RM is a general register
	Stores                         // RM depends on Reg alone
)

// VectorRole returns the role of an instruction that IsVector.
func (in *Inst) VectorRole() VectorRole {
	if in.isVectorStore() {
		return Stores
	}
	switch in.Code() {
	case 0x157, 0x1ef: // xorps, pxor
		return Cancels
	case 0x110, 0x128, 0x16f, 0x17e, 0x170, 0x151, 0x15a, 0x15b, 0x1e6, 0x218, 0x219, 0x258, 0x259: // moves, shuffles, conversions
		return Copies
	case 0x12a, 0x16e, 0x17b, 0x1c4, 0x320, 0x322, 0x27a, 0x27b, 0x27c: // cvtsi2sd, movd, pinsr, vpbroadcast
		return TakesGeneral
	}
	return Combines
}

// IsPairMove reports whether an instruction that IsVector moves two words, as they are, between memory and Reg.
func (in *Inst) IsPairMove() bool {
	const pairSize = 16
	switch in.Code() {
	case 0x110, 0x111, 0x128, 0x129, 0x16f, 0x17f: // movups, movaps, movdqu and their like
		return in.HasMem && in.Mem.Size == pairSize && in.Mask == 0
	}
	return false
}
