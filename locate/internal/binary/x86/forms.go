package x86

// A form says what follows an opcode. Upper-case forms have a ModRM byte.
type form byte

const (
	bare       form = '.'
	invalid    form = '!'
	imm8       form = 'b'
	imm16      form = 'w'
	imm24      form = 'e'
	imm32      form = 'd'
	immOperand form = 'z' // 16 or 32 bits
	immFull    form = 'v' // 16, 32 or 64 bits
	address    form = 'a'

	modRM           form = 'M'
	modRMImm8       form = 'B'
	modRMImm32      form = 'D'
	modRMImmOperand form = 'Z'
	modRMTest       form = 'T' // an immediate only for the test of group 3
	modRMBitField   form = 'F' // two immediates only for extrq and insertq
)

func (f form) hasModRM() bool { return 'A' <= f && f <= 'Z' }

// Sixteen opcodes to a row. Prefixes and escapes never reach these tables.
const (
	oneByteForms = "" +
		"MMMMbz!!MMMMbz!!" +
		"MMMMbz!!MMMMbz!!" +
		"MMMMbz!!MMMMbz!!" +
		"MMMMbz!!MMMMbz!!" +
		"!!!!!!!!!!!!!!!!" +
		"................" +
		"!!!M!!!!zZbB...." +
		"bbbbbbbbbbbbbbbb" +
		"BZ!BMMMMMMMMMMMM" +
		"..........!....." +
		"aaaa....bz......" +
		"bbbbbbbbvvvvvvvv" +
		"BBw.!!BZe.w..b!." +
		"MMMM!!!.MMMMMMMM" +
		"bbbbbbbbdd!b...." +
		"!.!!..TT......MM"
	twoByteForms = "" +
		"MMMM!.....!.!M.B" +
		"MMMMMMMMMMMMMMMM" +
		"MMMM!!!!MMMMMMMM" +
		"......!.!!!!!!!!" +
		"MMMMMMMMMMMMMMMM" +
		"MMMMMMMMMMMMMMMM" +
		"MMMMMMMMMMMMMMMM" +
		"BBBBMMM.FM!!MMMM" +
		"dddddddddddddddd" +
		"MMMMMMMMMMMMMMMM" +
		"...MBMMM...MBMMM" +
		"MMMMMMMMMMBMMMMM" +
		"MMBMBBBM........" +
		"MMMMMMMMMMMMMMMM" +
		"MMMMMMMMMMMMMMMM" +
		"MMMMMMMMMMMMMMMM"
)

func (d *decoder) form() form {
	if d.Encoding == XOP {
		return xopForm(d.Map)
	}
	switch {
	case d.Map == 0 && d.Encoding == Legacy:
		return form(oneByteForms[d.Opcode])
	case d.Map == 1:
		f := form(twoByteForms[d.Opcode])
		if d.Encoding == Legacy || f == modRMImm8 || d.Opcode == 0x77 {
			return f
		}
		return modRM
	case d.Map == 2, d.Encoding == EVEX && (d.Map == 5 || d.Map == 6):
		return modRM
	case d.Map == 3:
		return modRMImm8
	}
	return invalid
}

func xopForm(opcodeMap uint8) form {
	switch opcodeMap {
	case 8:
		return modRMImm8
	case 9:
		return modRM
	case 10:
		return modRMImm32
	}
	return invalid
}

func (d *decoder) immediateSize(f form) int {
	switch f {
	case imm8, modRMImm8:
		return 1
	case imm16:
		return 2
	case imm24:
		return 3
	case imm32, modRMImm32:
		return 4
	case immOperand, modRMImmOperand:
		return min(4, int(d.OperandSize()))
	case immFull:
		return int(d.OperandSize())
	case address:
		return pick(d.Mem.Addr32, 4, 8)
	case modRMTest:
		return pick(d.Digit() < 2, min(4, int(d.ByteOrOperandSize())), 0)
	case modRMBitField:
		return pick(d.Prefix != 0, 2, 0)
	}
	return 0
}

// OperandSize is the size in bytes that the prefixes select for an integer instruction.
func (in *Inst) OperandSize() uint16 {
	switch {
	case in.Wide:
		return 8
	case in.Narrow:
		return 2
	}
	return 4
}

// ByteOrOperandSize is the size of the many instructions whose even opcode works on a byte.
func (in *Inst) ByteOrOperandSize() uint16 { return pick(in.Opcode&1 == 0, 1, in.OperandSize()) }

func pick[T int | uint16 | Access](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
