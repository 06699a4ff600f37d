package signature

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// The bytes of a mask.
const (
	wildcard = 0x00
	exact    = 0xff
)

// fieldSize is the least that a linker fills in. On x86-64 it never changes an instruction's length.
const fieldSize = 4

// A linkage is what decides which bytes of a function a linker may change. Only an object file still
// has its relocations, so this errs towards a change.
type linkage struct {
	file  *object.File // nil for generated code
	piece object.Range // the contiguous part of the function
	// usesThreadStorage means that any long number may be the offset of a thread's variable.
	usesThreadStorage bool
}

// maskOf returns which bytes of an instruction are the same wherever it is linked.
func (l linkage) maskOf(in *x86.Inst) []byte {
	mask := bytes.Repeat([]byte{exact}, int(in.Len))
	if l.mayBeRewritten(in) {
		clear(mask)
		return mask
	}
	at, hasDisplacement := in.LongDisplacementAt()
	if hasDisplacement && l.movesDisplacement(in.Mem) {
		clear(mask[at:][:fieldSize])
	}
	immediate := mask[in.ImmediateAt():]
	if l.movesImmediate(in, len(immediate)) {
		clear(immediate)
	}
	for i := range uint64(len(mask)) {
		if l.file != nil && l.file.IsPatched(object.Range{Start: in.Addr + i, End: in.Addr + i + 1}) {
			mask[i] = wildcard // an object file does not hold what its loader put here
		}
	}
	return mask
}

// mayBeRewritten reports whether an instruction is one of the forms that a linker turns into each
// other, when it relaxes a use of the offset table or of thread-local storage (psABI, appendix B).
func (l linkage) mayBeRewritten(in *x86.Inst) bool {
	const plainCallSize, operandSize = 5, 7 // the latter with REX, ModRM and a field
	isRelative := in.HasMem && in.Mem.Base == x86.RIP
	switch in.Flow {
	case x86.Call: // it has a prefix, or a nop beside it, if it once went through the table
		return in.Len > plainCallSize || l.usesThreadStorage || l.isBesideNop(in)
	case x86.Jump:
		return in.Len == plainCallSize && !l.piece.Contains(in.Target) && l.isBesideNop(in)
	case x86.IndirectCall, x86.IndirectJump:
		return isRelative || l.usesThreadStorage
	}
	switch {
	case isThreadPointer(in), l.usesThreadStorage && in.Is(x86.XchgWithRAX):
		return true
	case !in.HasREX() || in.Len < operandSize:
		return false
	case isRelative:
		return mayReadTable(in)
	case in.IsLEA():
		return l.usesThreadStorage && in.Mem.Base != x86.RSP && in.Mem.Index == x86.NoReg
	}
	hasImmediate := in.Is(x86.MovImmToRM) || in.Is(x86.ArithmeticImm) || in.Is(x86.Unary)
	// The address of a weak symbol that nothing defines is 0.
	return hasImmediate && !in.HasMem && (in.Imm == 0 || l.movesImmediate(in, fieldSize))
}

func mayReadTable(in *x86.Inst) bool {
	const operationBits, addToRegister = 0x38, 0x03
	isArithmetic := in.Encoding == x86.Legacy && in.Code()&^operationBits == addToRegister
	return in.Wide && (in.Is(x86.MovToReg) || in.IsLEA() || in.Is(x86.Test) || isArithmetic)
}

func (l linkage) isBesideNop(in *x86.Inst) bool {
	const nop = "\x90"
	return l.file != nil && (string(l.file.Read(in.End(), 1)) == nop || string(l.file.Read(in.Addr-1, 1)) == nop)
}

func (l linkage) movesDisplacement(operand x86.Memory) bool {
	switch {
	case operand.Base == x86.RIP, operand.Base == x86.NoReg, operand.Segment != 0:
		return true
	case operand.Base == x86.RSP:
		return false
	}
	isFromImageBase := l.file != nil && l.file.Base() != 0 && l.file.Extent().Contains(l.file.Base()+uint64(operand.Disp))
	return l.usesThreadStorage || isFromImageBase || l.isAddress(operand.Disp)
}

func (l linkage) movesImmediate(in *x86.Inst, size int) bool {
	switch {
	case in.Flow == x86.Call:
		return true
	case in.Flow == x86.Jump, in.Flow == x86.Branch:
		return !l.piece.Contains(in.Target) || size == fieldSize && in.Target == l.piece.Start
	case size < fieldSize:
		return false
	case size > fieldSize && in.Imm == int64(int32(in.Imm)): // so many bytes for so little must be a linker's
		return true
	}
	return l.usesThreadStorage || l.isAddress(in.Imm)
}

// isAddress allows for a compiler that folds an index into an address, which then lies outside the file.
func (l linkage) isAddress(number int64) bool {
	const slack, lowestMapping = 1 << 20, 64 << 10
	switch {
	case l.file == nil:
		return number >= lowestMapping
	case !l.file.IsFixed() && l.file.Base() == 0: // on Windows, code that moves may hold addresses too
		return false
	}
	extent := l.file.Extent()
	lowest := extent.Start - min(slack, extent.Start/2)
	return uint64(number) >= lowest && uint64(number) < extent.End+slack
}

// isThreadPointer reports whether an instruction reads the pointer that thread-local storage counts from.
func isThreadPointer(in *x86.Inst) bool {
	return in.HasMem && in.Mem.Segment == x86.FS && in.Mem.Base == x86.NoReg && in.Mem.Disp == 0
}

func usesThreadStorage(file *object.File, code []instruction) bool {
	const canary = 0x28 // where the stack protector keeps its word
	return slices.ContainsFunc(code, func(in instruction) bool {
		if in.Flow == x86.Call || in.Flow == x86.IndirectCall {
			return file != nil && file.Callee(&in.Inst) == "__tls_get_addr"
		}
		return in.HasMem && in.Mem.Segment == x86.FS && in.Mem.Disp != canary
	})
}
