// Package x86 decodes x86-64 instructions as far as finding loops and tracing memory need: the
// length, the effect on control, the memory operand, and the few classes that cache attacks use.
//
// The decoder is structural. It knows the layout of each opcode map, VEX, EVEX and XOP included,
// rather than each mnemonic, so an instruction newer than this code still gets the right length.
package x86

// MaxLen is the longest instruction that the processor accepts.
const MaxLen = 15

// Reg is a general register, numbered as the processor encodes it.
type Reg uint8

// The general registers, and two pseudo-registers for memory operands.
const (
	RAX Reg = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	// RIP as a base means that the displacement has been resolved to an address.
	RIP   Reg = 0xfe
	NoReg Reg = 0xff
)

// RegSet is a set of general registers.
type RegSet uint16

// SetOf returns the set of some registers.
func SetOf(registers ...Reg) (s RegSet) {
	for _, r := range registers {
		s = s.With(r)
	}
	return s
}

// With returns the set with r added. Anything but a general register is ignored.
func (s RegSet) With(r Reg) RegSet { return s | 1<<r }

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s>>r&1 != 0 }

// The flags of arithmetic that the analyses follow, as bits of RFLAGS.
const (
	CarryFlag    = 1 << 0
	ZeroFlag     = 1 << 6
	SignFlag     = 1 << 7
	OverflowFlag = 1 << 11
)

// Flow is what an instruction does to control.
type Flow uint8

// The flows. Jump, Branch and Call have a Target.
const (
	Next Flow = iota
	Jump
	Branch // to the target or the next instruction
	Call
	IndirectJump
	IndirectCall
	Return
	Syscall
	Halt // always faults: ud2, hlt
	Far  // changes the code segment
)

// FallsThrough reports whether control can reach the following instruction, at once or on return.
func (f Flow) FallsThrough() bool {
	return f == Next || f == Branch || f == Call || f == IndirectCall || f == Syscall
}

// Class singles out the instructions that need more than a plain load or store to describe.
type Class uint8

// The classes.
const (
	Plain      Class = iota
	Padding          // nop and int3
	Flush            // clflush, clflushopt
	WriteBack        // clwb
	Timer            // rdtsc, rdtscp, rdpmc, rdpru
	Fence            // lfence, mfence, sfence, cpuid, serialize
	Prefetch         // a hint, which never faults
	String           // movs, cmps, stos, lods, scas; see Inst.StringAccess
	Gather           // a gather or scatter: Mem.Index is a vector register
	SetsGSBase       // wrgsbase, or a load of the GS selector
)

// Access is how an instruction uses memory.
type Access uint8

// The accesses. The zero value is none, as for lea.
const (
	Read Access = 1 << iota
	Write
)

// Segment is a segment override that changes the address.
type Segment uint8

// The segments, valued as their prefixes. The zero value is the flat address space.
const (
	FS Segment = 0x64
	GS Segment = 0x65
)

// Memory is an operand at Segment + Base + Index*Scale + Disp.
type Memory struct {
	Disp    int64 // scaled for EVEX; the whole address when Base is RIP
	Size    uint16
	Base    Reg
	Index   Reg
	Scale   uint8
	Segment Segment
	Addr32  bool // the sum wraps at 32 bits
}

// Fixed returns the address of an operand that depends on no register.
func (m Memory) Fixed() (addr uint64, ok bool) {
	return uint64(m.Disp), m.Segment == 0 && m.Index == NoReg && (m.Base == RIP || m.Base == NoReg)
}

// Encoding is the family of prefix that introduces the opcode.
type Encoding uint8

// The encodings.
const (
	Legacy Encoding = iota
	VEX
	XOP
	EVEX
)

// Inst is a decoded instruction.
type Inst struct {
	Addr   uint64
	Target uint64
	Imm    int64 // sign-extended
	Mem    Memory
	HasMem bool
	Access Access // to Mem
	Stack  Access // implicit: Write for push and call, Read for pop, leave and ret
	Len    uint8
	Flow   Flow
	Class  Class

	Encoding Encoding
	Map      uint8 // 0, or 1 for 0F, 2 for 0F38, 3 for 0F3A, and so on
	Opcode   byte
	Prefix   byte  // the one of 0x66, 0xf3 and 0xf2 that selects the instruction, or 0
	Wide     bool  // REX.W or its like
	Narrow   bool  // has a 0x66 prefix
	VecLen   uint8 // in bytes
	Mask     uint8 // the EVEX mask register

	// The register fields, NoReg where absent. They may name vector registers, and Reg may
	// extend the opcode. RM also holds a register that is part of the opcode, as in push.
	Reg, RM, VVVV Reg

	broadcast bool
	// Offsets of the parts, for re-encoding. extensionAt is that of REX, VEX, XOP or EVEX.
	extensionAt, modRMAt int8
	immAt                uint8
}

// End returns the address of the following instruction.
func (in *Inst) End() uint64 { return in.Addr + uint64(in.Len) }

// HasREX reports whether the instruction has a REX prefix, or one that takes its place.
func (in *Inst) HasREX() bool { return in.extensionAt >= 0 }

// IsMove reports whether the instruction is a plain mov with a ModRM byte.
func (in *Inst) IsMove() bool {
	switch in.Code() {
	case MovToRM8, MovToRM, MovToReg8, MovToReg, MovImmToRM8, MovImmToRM:
		return in.Encoding == Legacy
	}
	return false
}

// IsLEA reports whether the instruction puts the address of Mem in Reg.
func (in *Inst) IsLEA() bool { return in.Is(Lea) && in.HasMem }

// Digit returns the three bits of ModRM that extend the opcode.
func (in *Inst) Digit() uint8 { return uint8(in.Reg & 7) }

// Mentions returns every general register that the instruction may name. Those that it uses
// without naming them are all below R8, but for the R11 of syscall.
func (in *Inst) Mentions() RegSet {
	set := RegSet(0).With(in.Reg).With(in.RM).With(in.VVVV)
	if in.HasMem {
		set = set.With(in.Mem.Base).With(in.Mem.Index)
	}
	return set
}

// Repeats reports whether a String instruction has a rep prefix.
func (in *Inst) Repeats() bool { return in.Class == String && in.Prefix >= RepnePrefix }

// StringAccess returns how a String instruction uses the Mem.Size bytes at RSI and at RDI.
func (in *Inst) StringAccess() (source, destination Access) {
	switch in.Opcode &^ 1 {
	case 0xa4: // movs
		return Read, Write
	case 0xa6: // cmps
		return Read, Read
	case 0xaa: // stos
		return 0, Write
	case 0xac: // lods
		return Read, 0
	default: // scas
		return 0, Read
	}
}

// Lanes returns how many elements a Gather moves, and the width of each index in bytes.
func (in *Inst) Lanes() (count, indexSize int) {
	indexSize = 4 << (in.Opcode & 1)
	return int(in.VecLen) / max(indexSize, int(in.Mem.Size)), indexSize
}
