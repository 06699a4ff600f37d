package x86

// AppendRebased appends the instruction, whose bytes are code, with its RIP-relative operand
// replaced by [base]. The base must be RBP, RSI or RDI, which need no prefix that the instruction
// might lack: adding REX would turn AH into SPL.
func (in *Inst) AppendRebased(dst, code []byte, base Reg) []byte {
	start := len(dst)
	dst = append(dst, code[:in.modRMAt]...)
	// RIP-relative operands ignore the B bit, so it may be set.
	if at := start + int(in.extensionAt); in.extensionAt >= 0 {
		switch {
		case in.Encoding == Legacy:
			dst[at] &^= 1
		case dst[at] != 0xc5:
			dst[at+1] |= 0x20
		}
	}
	const withShortDisplacement = 0x40
	dst = append(dst, withShortDisplacement|code[in.modRMAt]&0x38|byte(base), 0)
	return append(dst, code[in.immAt:in.Len]...)
}
