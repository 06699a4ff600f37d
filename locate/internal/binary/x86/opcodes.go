package x86

// Code is an opcode, with the number of its map in the high byte.
type Code uint16

// Code returns the opcode, less any bits of it that hold a register or a condition.
func (in *Inst) Code() Code {
	code := Code(in.Map)<<8 | Code(in.Opcode)
	if in.Encoding == Legacy && int(code) < len(operandBits) {
		code &^= Code(operandBits[code])
	}
	return code
}

// operandBits has, for the first two maps, the bits of each opcode that hold a register or a condition.
var operandBits = func() (table [2 << 8]byte) {
	const register, condition = 7, 15
	for first, bits := range map[Code]byte{
		Push: register, Pop: register, XchgWithRAX: register, MovImmToReg8: register, MovImmToReg: register, Bswap: register,
		JccShort: condition, JccNear: condition, Cmovcc: condition, Setcc: condition,
	} {
		for code := first; code <= first+Code(bits); code++ {
			table[code] = bits
		}
	}
	return table
}()

// Is reports whether the instruction has the given legacy opcode.
func (in *Inst) Is(code Code) bool { return in.Encoding == Legacy && in.Code() == code }

// The prefixes that select among the instructions of one opcode.
const (
	OperandSizePrefix byte = 0x66
	RepnePrefix       byte = 0xf2
	RepPrefix         byte = 0xf3
)

// The opcodes that code outside the decoder tells apart. Reg and RM are the operands that ModRM
// names, and an 8 at the end marks the form for bytes. In a group, Inst.Digit picks the operation.
//
// The one-byte map. It begins with six forms each of add, or, adc, sbb, and, sub, xor and cmp.
const (
	CmpRegWithRM  Code = 0x3b
	CmpRAXWithImm Code = 0x3d // the last of those

	Push               Code = 0x50
	Pop                Code = 0x58
	Movsxd             Code = 0x63
	PushImm            Code = 0x68
	ImulImm            Code = 0x69
	PushShortImm       Code = 0x6a
	ImulShortImm       Code = 0x6b
	Ins8               Code = 0x6c
	Ins                Code = 0x6d
	Outs8              Code = 0x6e
	Outs               Code = 0x6f
	JccShort           Code = 0x70
	ArithmeticImm8     Code = 0x80 // a group
	ArithmeticImm      Code = 0x81
	ArithmeticShortImm Code = 0x83
	Test8              Code = 0x84
	Test               Code = 0x85
	Xchg8              Code = 0x86
	Xchg               Code = 0x87
	MovToRM8           Code = 0x88
	MovToRM            Code = 0x89
	MovToReg8          Code = 0x8a
	MovToReg           Code = 0x8b
	MovFromSegment     Code = 0x8c
	Lea                Code = 0x8d
	MovToSegment       Code = 0x8e
	PopRM              Code = 0x8f
	XchgWithRAX        Code = 0x90 // also nop and pause
	ExtendRAX          Code = 0x98 // cbw, cwde, cdqe
	ExtendIntoRDX      Code = 0x99 // cwd, cdq, cqo
	Pushf              Code = 0x9c
	Popf               Code = 0x9d
	Sahf               Code = 0x9e
	Lahf               Code = 0x9f
	MovFixedToRAX8     Code = 0xa0
	MovFixedToRAX      Code = 0xa1
	MovRAXToFixed8     Code = 0xa2
	MovRAXToFixed      Code = 0xa3
	TestRAX8           Code = 0xa8
	TestRAX            Code = 0xa9
	Lods8              Code = 0xac
	Lods               Code = 0xad
	MovImmToReg8       Code = 0xb0
	MovImmToReg        Code = 0xb8
	ShiftByImm8        Code = 0xc0 // a group, as are the other shifts
	ShiftByImm         Code = 0xc1
	RetAndRelease      Code = 0xc2
	MovImmToRM8        Code = 0xc6 // also xabort
	MovImmToRM         Code = 0xc7 // also xbegin
	Enter              Code = 0xc8
	Leave              Code = 0xc9
	Int3               Code = 0xcc
	ShiftByOne8        Code = 0xd0
	ShiftByOne         Code = 0xd1
	ShiftByCL8         Code = 0xd2
	ShiftByCL          Code = 0xd3
	Xlat               Code = 0xd7
	X87WithFcomi       Code = 0xdb // a group
	X87WithFcomip      Code = 0xdf // a group, also with fnstsw ax
	Loopne             Code = 0xe0
	Loope              Code = 0xe1
	Loop               Code = 0xe2
	Jrcxz              Code = 0xe3
	InFixed8           Code = 0xe4
	InFixed            Code = 0xe5
	OutFixed8          Code = 0xe6
	OutFixed           Code = 0xe7
	In8                Code = 0xec
	In                 Code = 0xed
	Out8               Code = 0xee
	Out                Code = 0xef
	Cmc                Code = 0xf5
	Unary8             Code = 0xf6 // a group: test, not, neg, mul, div
	Unary              Code = 0xf7
	Clc                Code = 0xf8
	Stc                Code = 0xf9
	IncDec8            Code = 0xfe // a group
	IncDec             Code = 0xff // a group, also with call, jmp and push
)

// The map 0F.
const (
	Descriptors      Code = 0x100 // a group: sldt, str, verr and their like
	SystemGroup      Code = 0x101 // rdtscp, xgetbv and much else
	Lar              Code = 0x102
	Lsl              Code = 0x103
	SyscallCode      Code = 0x105
	ControlHint      Code = 0x11e // endbr64, rdssp
	MovFromControl   Code = 0x120
	MovFromDebug     Code = 0x121
	TruncateToInt    Code = 0x12c // cvttsd2si and its like
	RoundToInt       Code = 0x12d
	Ucomis           Code = 0x12e
	Comis            Code = 0x12f
	Rdtsc            Code = 0x131
	Rdmsr            Code = 0x132
	Rdpmc            Code = 0x133
	Cmovcc           Code = 0x140
	Movmsk           Code = 0x150
	TruncateToUint   Code = 0x178 // vcvttsd2usi and its like
	RoundToUint      Code = 0x179
	MovdFromVector   Code = 0x17e
	JccNear          Code = 0x180
	Setcc            Code = 0x190
	KmovToReg        Code = 0x193
	Kortest          Code = 0x198
	Ktest            Code = 0x199
	PushFS           Code = 0x1a0
	PopFS            Code = 0x1a1
	Cpuid            Code = 0x1a2
	Bt               Code = 0x1a3
	ShldByImm        Code = 0x1a4
	ShldByCL         Code = 0x1a5
	PushGS           Code = 0x1a8
	PopGS            Code = 0x1a9
	Bts              Code = 0x1ab
	ShrdByImm        Code = 0x1ac
	ShrdByCL         Code = 0x1ad
	StateGroup       Code = 0x1ae // flushes, fences, xsave, rdfsbase
	Imul             Code = 0x1af
	Cmpxchg8         Code = 0x1b0
	Cmpxchg          Code = 0x1b1
	Lss              Code = 0x1b2
	Btr              Code = 0x1b3
	Lfs              Code = 0x1b4
	Lgs              Code = 0x1b5
	MovzxByte        Code = 0x1b6
	MovzxWord        Code = 0x1b7
	Popcnt           Code = 0x1b8
	BitTestImm       Code = 0x1ba // a group
	Btc              Code = 0x1bb
	Bsf              Code = 0x1bc // also tzcnt
	Bsr              Code = 0x1bd // also lzcnt
	MovsxByte        Code = 0x1be
	MovsxWord        Code = 0x1bf
	Xadd8            Code = 0x1c0
	Xadd             Code = 0x1c1
	Movnti           Code = 0x1c3
	PextrwToReg      Code = 0x1c5
	CmpxchgPairGroup Code = 0x1c7 // also rdrand, rdseed, rdpid
	Bswap            Code = 0x1c8
	Pmovmskb         Code = 0x1d7
)

// The maps 0F38 and 0F3A.
const (
	Vtestps    Code = 0x20e
	Vtestpd    Code = 0x20f
	Ptest      Code = 0x217
	MovbeToReg Code = 0x2f0 // also crc32 of a byte
	MovbeToRM  Code = 0x2f1 // also crc32
	Andn       Code = 0x2f2
	LowestBit  Code = 0x2f3 // a group: blsr, blsmsk, blsi
	Bzhi       Code = 0x2f5 // with a prefix, pdep and pext
	Mulx       Code = 0x2f6 // without VEX, adcx and adox
	Bextr      Code = 0x2f7 // with a prefix, shlx, shrx and sarx
	Enqcmd     Code = 0x2f8

	Pextrb    Code = 0x314
	Pextrw    Code = 0x315
	Pextrd    Code = 0x316
	Extractps Code = 0x317
	Pcmpestrm Code = 0x360
	Pcmpestri Code = 0x361
	Pcmpistrm Code = 0x362
	Pcmpistri Code = 0x363
	Rorx      Code = 0x3f0
)

// The map of half precision, whose conversions and comparisons lie where those of 0F do.
const (
	TruncateHalfToInt  Code = 0x52c
	RoundHalfToInt     Code = 0x52d
	Vucomish           Code = 0x52e
	Vcomish            Code = 0x52f
	SaturateToUint     Code = 0x56c // vcvttsd2usis and its like
	SaturateToInt      Code = 0x56d
	TruncateHalfToUint Code = 0x578
	RoundHalfToUint    Code = 0x579
	VmovwFromVector    Code = 0x57e
)

// AMD's instructions on trailing bits, in the maps of XOP.
const (
	TrailingBits1 Code = 0x901 // a group
	TrailingBits2 Code = 0x902 // a group
	BextrImm      Code = 0xa10
)

// A SystemForm picks one instruction of the SystemGroup: it is the low six bits of ModRM.
type SystemForm uint8

// The forms.
const (
	Vmcall    SystemForm = 0o01
	Xgetbv    SystemForm = 0o20
	Enclu     SystemForm = 0o27
	Vmmcall   SystemForm = 0o31
	Serialize SystemForm = 0o50
	Rdpkru    SystemForm = 0o56
	Rdtscp    SystemForm = 0o71
	Rdpru     SystemForm = 0o75
)

// SystemForm returns the form of an instruction of the SystemGroup that has no memory operand.
func (in *Inst) SystemForm() SystemForm { return SystemForm(in.Digit()<<3 | uint8(in.RM&7)) }
