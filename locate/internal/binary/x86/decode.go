package x86

import "errors"

// The errors of Decode.
var (
	ErrTruncated = errors.New("truncated instruction")
	ErrInvalid   = errors.New("invalid instruction")
)

// Decode decodes the instruction at the start of code, which lies at addr.
func Decode(code []byte, addr uint64) (Inst, error) {
	d := decoder{code: code}
	d.Inst = Inst{Addr: addr, VecLen: 16, Reg: NoReg, RM: NoReg, VVVV: NoReg, extensionAt: -1, modRMAt: -1}
	d.Mem.Base, d.Mem.Index = NoReg, NoReg

	d.readOpcode(d.readPrefixes())
	form := d.form()
	if form.hasModRM() {
		d.readModRM()
	}
	d.immAt = uint8(d.at)
	d.Imm = d.signed(d.immediateSize(form))
	switch {
	case d.at > len(code) && len(code) < MaxLen:
		return Inst{}, ErrTruncated
	case d.at > MaxLen || form == invalid:
		return Inst{}, ErrInvalid
	}
	d.Len = uint8(d.at)
	if d.Mem.Base == RIP {
		d.Mem.Disp += int64(d.End())
	}
	if form == address {
		d.HasMem, d.Mem.Disp = true, d.Imm
	}
	d.classify()
	d.describeMemory()
	return d.Inst, nil
}

type decoder struct {
	Inst
	code []byte
	at   int
	// The high bits of the three register fields, already shifted into place.
	highReg, highIndex, highBase Reg
	shortDisp                    bool
}

// peek reads zeros past the end, so that only Decode need check for truncation.
func (d *decoder) peek() byte {
	if d.at < len(d.code) {
		return d.code[d.at]
	}
	return 0
}

func (d *decoder) byte() byte {
	b := d.peek()
	d.at++
	return b
}

func (d *decoder) signed(size int) int64 {
	var value uint64
	for i := range size {
		value |= uint64(d.byte()) << (8 * i)
	}
	unused := uint(64 - 8*size)
	return int64(value<<unused) >> unused
}

// readPrefixes returns the first byte that is no legacy or REX prefix.
func (d *decoder) readPrefixes() byte {
	var rex byte
	for d.at <= MaxLen {
		b := d.byte()
		switch {
		case b&0xf0 == 0x40:
			rex, d.extensionAt = b, int8(d.at-1)
			continue
		case b == 0x66:
			d.Narrow = true
			d.Prefix = max(d.Prefix, b) // F2 and F3 win
		case b == 0xf2, b == 0xf3:
			d.Prefix = b
		case b == 0x67:
			d.Mem.Addr32 = true
		case b == byte(FS), b == byte(GS):
			d.Mem.Segment = Segment(b)
		case b == 0xf0, b == 0x26, b == 0x2e, b == 0x36, b == 0x3e:
		default:
			d.Wide = rex&8 != 0
			d.setHighBits(rex)
			return b
		}
		rex, d.extensionAt = 0, -1 // REX counts only as the last prefix
	}
	return 0
}

func (d *decoder) setHighBits(rxb byte) {
	d.highReg, d.highIndex, d.highBase = Reg(rxb&4<<1), Reg(rxb&2<<2), Reg(rxb&1<<3)
}

func (d *decoder) readOpcode(first byte) {
	switch {
	case first == 0x0f:
		d.Map = 1
		if escape := d.peek(); escape == 0x38 || escape == 0x3a {
			d.Map = 2 + d.byte()>>1&1
		}
	case first == 0xc5, first == 0xc4, first == 0x62, first == 0x8f && d.peek()&31 >= 8:
		d.readVectorPrefix(first)
	default:
		d.Opcode = first
		if first&0xf0 == 0x50 || first&0xf8 == 0x90 || first&0xf0 == 0xb0 {
			d.RM = Reg(first&7) | d.highBase
		}
		return
	}
	d.Opcode = d.byte()
	if d.Encoding == Legacy && d.Map == 1 && d.Opcode&0xf8 == 0xc8 { // bswap
		d.RM = Reg(d.Opcode&7) | d.highBase
	}
}

func (d *decoder) readVectorPrefix(first byte) {
	d.Encoding, d.extensionAt = VEX, int8(d.at-1)
	payload := d.byte()
	if first == 0xc5 {
		d.Map = 1
		d.setHighBits(^payload >> 5 & 4)
	} else {
		d.Map = payload & 31
		d.setHighBits(^payload >> 5)
		payload = d.byte()
		d.Wide = payload&0x80 != 0
	}
	d.VVVV = Reg(^payload >> 3 & 15)
	d.Prefix = [4]byte{0, 0x66, 0xf3, 0xf2}[payload&3]
	d.VecLen = 16 << (payload >> 2 & 1)

	switch first {
	case 0x8f:
		d.Encoding = XOP
	case 0x62:
		last := d.byte()
		d.Encoding, d.Map = EVEX, d.Map&15
		d.VecLen = 16 << min(last>>5&3, 2)
		d.Mask, d.broadcast = last&7, last&0x10 != 0
		d.VVVV |= Reg(^last & 8 << 1)
	}
}

func (d *decoder) readModRM() {
	d.modRMAt = int8(d.at)
	modRM := d.byte()
	mode, base := modRM>>6, Reg(modRM&7)
	d.Reg = Reg(modRM>>3&7) | d.highReg
	movesControlRegister := d.Encoding == Legacy && d.Map == 1 && d.Opcode&0xfc == 0x20
	if mode == 3 || movesControlRegister {
		d.RM = base | d.highBase
		return
	}

	d.HasMem, d.Mem.Scale = true, 1
	absentBase := RIP
	if base == RSP {
		base, absentBase = d.readSIB(), NoReg
	}
	d.Mem.Base = base | d.highBase
	switch {
	case mode == 1:
		d.Mem.Disp, d.shortDisp = d.signed(1), true
	case mode == 2:
		d.Mem.Disp = d.signed(4)
	case base == RBP:
		d.Mem.Base, d.Mem.Disp = absentBase, d.signed(4)
	}
}

func (d *decoder) readSIB() (base Reg) {
	sib := d.byte()
	index := Reg(sib>>3&7) | d.highIndex
	d.Mem.Scale = 1 << (sib >> 6)
	switch {
	case d.hasVectorIndex():
		d.Class, d.Mem.Index = Gather, index|d.VVVV&16
	case index != RSP:
		d.Mem.Index = index
	}
	return Reg(sib & 7)
}

func (d *decoder) hasVectorIndex() bool {
	row := d.Opcode &^ 3
	return d.Map == 2 && (d.Encoding == VEX && row == 0x90 || d.Encoding == EVEX && (row == 0x90 || row == 0xa0))
}
