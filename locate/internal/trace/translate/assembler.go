package translate

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// An assembler encodes the few instructions that translation adds. None of them changes a flag.
type assembler struct {
	code   []byte
	origin int // the offset of code in the arena
}

func (a *assembler) here() int           { return a.origin + len(a.code) }
func (a *assembler) bytes(code ...byte)  { a.code = append(a.code, code...) }
func (a *assembler) uint32(value uint32) { a.code = binary.LittleEndian.AppendUint32(a.code, value) }

func offset(base x86.Reg, disp int64) x86.Memory {
	return x86.Memory{Base: base, Index: x86.NoReg, Disp: disp}
}

func behindGS(base x86.Reg, disp int64) x86.Memory {
	return x86.Memory{Segment: x86.GS, Base: base, Index: x86.NoReg, Disp: disp}
}

func (s slot) memory() x86.Memory { return behindGS(x86.NoReg, scratchAt+8*int64(s)) }

const (
	rex  = 0x40
	rexW = 0x48
)

// withMemory encodes an instruction whose operands are reg and m. A base of RIP takes an offset
// in the arena, and then no immediate may follow.
func (a *assembler) withMemory(prefix byte, reg x86.Reg, m x86.Memory, opcode ...byte) {
	if m.Segment != 0 {
		a.bytes(byte(m.Segment))
	}
	if m.Addr32 {
		a.bytes(0x67)
	}
	if prefix |= high(reg)<<2 | high(m.Index)<<1 | high(m.Base); prefix != rex {
		a.bytes(prefix)
	}
	a.bytes(opcode...)
	a.operands(reg, m)
}

func high(r x86.Reg) byte {
	if r >= x86.RIP {
		return 0
	}
	return byte(r >> 3 & 1)
}

var scaleBits = [9]byte{2: 1 << 6, 4: 2 << 6, 8: 3 << 6}

func (a *assembler) operands(reg x86.Reg, m x86.Memory) {
	const hasSIB, noIndex, noBase, shortDisp, longDisp = 4, 4 << 3, 5, 0x40, 0x80
	modRM, sib := byte(reg&7)<<3, byte(noIndex)
	if m.Index != x86.NoReg {
		sib = scaleBits[m.Scale] | byte(m.Index&7)<<3
	}
	switch m.Base {
	case x86.RIP:
		a.bytes(modRM | noBase)
		a.relative(int(m.Disp))
		return
	case x86.NoReg:
		a.bytes(modRM|hasSIB, sib|noBase)
		a.uint32(uint32(m.Disp))
		return
	}
	mode := byte(longDisp)
	if m.Disp == int64(int8(m.Disp)) {
		mode = shortDisp
	}
	if m.Index != x86.NoReg || m.Base&7 == x86.RSP {
		a.bytes(mode|modRM|hasSIB, sib|byte(m.Base&7))
	} else {
		a.bytes(mode | modRM | byte(m.Base&7))
	}
	if mode == shortDisp {
		a.bytes(byte(m.Disp))
	} else {
		a.uint32(uint32(m.Disp))
	}
}

func (a *assembler) load(to x86.Reg, m x86.Memory)    { a.withMemory(rexW, to, m, 0x8b) }
func (a *assembler) load32(to x86.Reg, m x86.Memory)  { a.withMemory(rex, to, m, 0x8b) }
func (a *assembler) load16(to x86.Reg, m x86.Memory)  { a.withMemory(rex, to, m, 0x0f, 0xb7) }
func (a *assembler) load8(to x86.Reg, m x86.Memory)   { a.withMemory(rex, to, m, 0x0f, 0xb6) }
func (a *assembler) store(m x86.Memory, from x86.Reg) { a.withMemory(rexW, from, m, 0x89) }
func (a *assembler) lea(to x86.Reg, m x86.Memory)     { a.withMemory(rexW, to, m, 0x8d) }
func (a *assembler) lea32(to x86.Reg, m x86.Memory)   { a.withMemory(rex, to, m, 0x8d) }

func (a *assembler) storeConstant32(m x86.Memory, value uint32) {
	a.withMemory(rex, 0, m, 0xc7)
	a.uint32(value)
}

func (a *assembler) constant(to x86.Reg, value uint64) {
	a.bytes(rexW|high(to), 0xb8|byte(to&7))
	a.code = binary.LittleEndian.AppendUint64(a.code, value)
}

// storeVector stores a vector register of 16, 32 or 64 bytes at GS:[base+disp], with vmovdqu.
func (a *assembler) storeVector(m x86.Memory, from x86.Reg, size int, encoding x86.Encoding) {
	const twoByteMap, withF3 = 1, 0x7a
	length, extension := byte(size/32), ^(high(from)<<7|high(m.Base)<<5)&0xe0|twoByteMap
	if encoding == x86.EVEX {
		a.bytes(byte(m.Segment), 0x62, extension|^byte(from)&16, withF3|4, length<<5|8, 0x7f)
	} else {
		a.bytes(byte(m.Segment), 0xc4, extension, withF3|length<<2, 0x7f)
	}
	a.longOperands(from, m)
}

// storeMask stores an AVX-512 mask register at GS:[base+disp], with kmovw.
func (a *assembler) storeMask(m x86.Memory, from uint8) {
	a.bytes(byte(m.Segment), 0xc4, ^(high(m.Base)<<5)&0xe0|1, 0x78, 0x91)
	a.longOperands(x86.Reg(from), m)
}

// longOperands avoids the short displacement, which EVEX would scale.
func (a *assembler) longOperands(reg x86.Reg, m x86.Memory) {
	a.bytes(0x84|byte(reg&7)<<3, 0x20|byte(m.Base&7))
	a.uint32(uint32(m.Disp))
}

// Opcodes of jumps.
const (
	jumpIfRCXZero = 0xe3
	jumpShort     = 0xeb
	jumpNear      = 0xe9
	jumpNearSize  = 5
)

func (a *assembler) relative(to int) { a.uint32(uint32(to - a.here() - 4)) }

func (a *assembler) jump(to int) {
	a.bytes(jumpNear)
	a.relative(to)
}

// alignFor pads so that the displacement after an opcode can be changed by one atomic store.
func (a *assembler) alignFor(opcodeSize int) {
	padding := [4]string{"", "\x90", "\x66\x90", "\x0f\x1f\x00"}
	a.code = append(a.code, padding[-(a.here()+opcodeSize)&3]...)
}
