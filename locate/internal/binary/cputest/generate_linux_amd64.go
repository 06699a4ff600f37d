package cputest

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Mix says which instructions are drawn.
type Mix uint8

// The mixes.
const (
	Integer    Mix = iota // the one-byte map, and the rows of 0F that work on general registers
	Everything            // every map, VEX and EVEX too
	Stack                 // as Integer, but all of them name or move RSP or RBP
)

// The bytes that come before an opcode.
const (
	addressSizePrefix = 0x67
	rex               = 0x40
	escape            = 0x0f
	escapeTo0F38      = 0x38
	escapeTo0F3A      = 0x3a
	vex               = 0xc4
	evex              = 0x62
)

type generator struct {
	*rand.Rand
	mix                 Mix
	codeAt, windowStart uint64
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) byte() byte { return byte(g.Uint32()) }

func (g *generator) oneOf(choices ...byte) byte { return choices[g.IntN(len(choices))] }

// trial returns an instruction with the state before it, or nil if this draw is of no use.
func (g *generator) trial() *Trial {
	code := g.operands(g.opcode())
	in, err := x86.Decode(code, g.codeAt)
	if err != nil || !isContained(&in) || !isPortable(&in) {
		return nil
	}
	usesStack := in.Stack != 0 || in.Mentions()&x86.SetOf(x86.RSP, x86.RBP) != 0
	if g.mix == Stack && !usesStack {
		return nil
	}
	trial := &Trial{Inst: in, Code: code[:in.Len], Before: g.state()}
	if !g.aim(&in, &trial.Before.General) {
		return nil
	}
	return trial
}

func (g *generator) opcode() (code []byte) {
	if g.mix == Everything && !g.oneIn(3) {
		return append(g.vectorPrefix(), g.byte())
	}
	if g.oneIn(6) {
		code = append(code, x86.OperandSizePrefix)
	}
	if g.oneIn(6) {
		code = append(code, g.oneOf(x86.RepPrefix, x86.RepnePrefix, addressSizePrefix))
	}
	if !g.oneIn(3) {
		code = append(code, rex|g.byte()&15)
	}
	switch {
	case g.mix == Everything && g.oneIn(4):
		return append(code, escape, g.oneOf(escapeTo0F38, escapeTo0F3A), g.byte())
	case g.mix == Everything && !g.oneIn(3):
		return append(code, escape, g.byte())
	case g.oneIn(5):
		rows := []x86.Code{x86.Cmovcc, x86.JccNear, x86.Setcc, x86.PushFS, x86.Cmpxchg8}
		return append(code, escape, byte(rows[g.IntN(len(rows))])|g.byte()&15)
	case g.oneIn(4): // the groups, each of which is eight instructions
		groups := []x86.Code{x86.ArithmeticImm, x86.ArithmeticShortImm, x86.ShiftByImm, x86.ShiftByOne, x86.ShiftByCL, x86.Unary}
		return append(code, byte(groups[g.IntN(len(groups))])-g.oneOf(0, 0, 0, 1))
	}
	return append(code, g.byte())
}

// vectorPrefix mostly leaves out the extra register, as the instructions that have none require.
func (g *generator) vectorPrefix() []byte {
	const (
		noExtraRegister = 0x78
		highRegisters   = 0xe0
		evexFixedFirst  = 0x10
		evexFixedSecond = 0x04
		evexUnmasked    = 0x08
	)
	first := g.byte() & highRegisters
	second := g.byte()
	if !g.oneIn(4) {
		second |= noExtraRegister
	}
	if g.oneIn(3) {
		return []byte{evex, first | evexFixedFirst | g.oneOf(1, 1, 2, 3, 5), second | evexFixedSecond, evexUnmasked}
	}
	return []byte{vex, first | g.oneOf(1, 1, 2, 3), second}
}

// operands adds a ModRM byte and enough bytes for any displacement and immediate.
func (g *generator) operands(code []byte) []byte {
	const bothRegisters = 0xc0
	modRM := g.byte()
	if g.oneIn(3) {
		modRM |= bothRegisters
	}
	code = append(code, modRM)
	code = binary.LittleEndian.AppendUint64(code, g.number())
	return binary.LittleEndian.AppendUint64(code, g.number())
}

// number favours small values and the edges of each size.
func (g *generator) number() uint64 {
	switch g.IntN(5) {
	case 0:
		return g.Uint64N(4)
	case 1:
		return g.Uint64N(100)
	case 2:
		return 1<<(8<<g.IntN(4)-g.IntN(2)) - g.Uint64N(2)
	case 3:
		return g.Uint64() >> g.IntN(64)
	}
	return -(g.Uint64() >> g.IntN(64))
}

func (g *generator) state() State {
	const alwaysSet = 0x202 // a reserved bit, and that which allows interrupts
	s := State{WindowStart: g.windowStart, Window: make([]byte, 0, windowSize)}
	s.PC = g.codeAt
	s.Flags = alwaysSet | g.Uint64()&(x86.CarryFlag|x86.ZeroFlag|x86.SignFlag|x86.OverflowFlag)
	for r := range s.General {
		s.General[r] = g.number()
	}
	s.General[x86.RSP] = g.line()
	for len(s.Window) < windowSize {
		s.Window = binary.LittleEndian.AppendUint64(s.Window, g.number())
	}
	return s
}

// line returns one with room in the window on both sides. A locked access must not straddle two.
func (g *generator) line() uint64 { return g.windowStart + lineSize*(1+g.Uint64N(4)) }

// aim points whatever an instruction reaches memory by into the window, if it can.
func (g *generator) aim(in *x86.Inst, registers *[16]uint64) bool {
	const maxRepeats = 8
	m := &in.Mem
	switch {
	case in.Class == x86.String:
		registers[x86.RSI] = g.line()
		registers[x86.RDI] = g.line()
		registers[x86.RCX] = g.Uint64N(maxRepeats)
		return !m.Addr32 && m.Segment == 0
	case in.Is(x86.Leave):
		registers[x86.RBP] = g.line()
	}
	if !in.HasMem || in.Access == 0 && !in.Flushes() {
		return true
	}
	if m.Base > x86.R15 || m.Base == m.Index || m.Addr32 || m.Segment != 0 {
		return false
	}
	offset := uint64(m.Disp)
	if m.Index != x86.NoReg {
		offset += registers[m.Index] * uint64(m.Scale)
	}
	registers[m.Base] = g.line() - offset
	return m.Base != x86.RSP || in.Stack == 0 || offset < lineSize/2
}

// isContained reports whether an instruction keeps to the general registers, the flags, the vector
// registers and the memory that aim can place. The rest would call the system, upset later trials
// or write out of sight.
func isContained(in *x86.Inst) bool {
	const x87Row = 0xd8
	const loadsEnvironment, loadsControlWord, rdgsbase, cmpxchgPair = 4, 5, 1, 1 // digits
	if in.Flow == x86.Syscall || in.Flow == x86.Far || in.Class == x86.SetsGSBase || in.Class == x86.Gather {
		return false
	}
	digit := in.Digit()
	switch in.Code() {
	case x86.Int3, x86.MovToSegment, x86.Descriptors, x86.Enqcmd:
		return false
	case x86.InFixed8, x86.InFixed, x86.OutFixed8, x86.OutFixed, x86.In8, x86.In, x86.Out8, x86.Out:
		return false
	case x86.Ins8, x86.Ins, x86.Outs8, x86.Outs:
		return false
	case x86.SystemGroup:
		form := in.SystemForm()
		return !in.HasMem && (form == x86.Rdtscp || form == x86.Xgetbv || form == x86.Rdpkru || form == x86.Serialize)
	case x86.StateGroup:
		return in.Class != x86.Plain || !in.HasMem && digit <= rdgsbase
	case x86.CmpxchgPairGroup:
		return !in.HasMem || digit == cmpxchgPair
	case x86.Bt, x86.Bts, x86.Btr, x86.Btc:
		return !in.HasMem // the bit may lie anywhere
	case x86.Enter:
		return in.Imm == int64(uint8(in.Imm))
	}
	unmasksErrors := in.Code()&^7 == x87Row && in.HasMem && (digit == loadsEnvironment || digit == loadsControlWord)
	return !unmasksErrors && !in.IsTransactionBegin()
}

// isPortable leaves out the prefixes that makers read differently, and which no compiler emits.
func isPortable(in *x86.Inst) bool {
	isShortTransfer := in.Flow != x86.Next && in.Narrow
	isOddPause := in.Is(x86.XchgWithRAX) && in.RM == x86.R8 && in.Prefix == x86.RepPrefix
	return !isShortTransfer && !isOddPause
}
