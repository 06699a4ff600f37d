package translate

import (
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// reserve adds an operation to the record, and returns the place of its word.
func (e blockEmitter) reserve(in *x86.Inst, op record.Op) x86.Memory {
	op.Index, op.Offset = uint8(e.state.instructions), uint16(in.Addr-e.Start)
	op.Incidental = op.Incidental || e.File != nil && e.File.Path == object.VDSO
	e.ops = append(e.ops, op)
	return behindGS(e.cursor, 8*int64(len(e.ops)))
}

func (e blockEmitter) log(in *x86.Inst, op record.Op, m x86.Memory) {
	value := e.linearAddress(m)
	e.store(e.reserve(in, op), value)
}

// linearAddress returns a register that holds the address of m, with the base of FS added.
func (e blockEmitter) linearAddress(m x86.Memory) x86.Reg {
	if m.Segment != x86.FS || m.Base == x86.RIP {
		return e.address(m)
	}
	sum := e.temporary()
	e.load(sum, fsBaseSlot.memory())
	e.lea(sum, x86.Memory{Base: sum, Index: m.Index, Scale: m.Scale, Disp: int64(int32(m.Disp))})
	if m.Base != x86.NoReg {
		e.lea(sum, x86.Memory{Base: m.Base, Index: sum, Scale: 1})
	}
	return sum
}

// address returns a register that holds the address of m within its segment.
func (e blockEmitter) address(m x86.Memory) x86.Reg {
	m.Segment = 0
	if addr, isFixed := m.Fixed(); isFixed {
		if m.Addr32 {
			addr = uint64(uint32(addr))
		}
		e.constant(e.temporary(), addr)
		return e.spare
	}
	if m.Index == x86.NoReg && m.Disp == 0 && !m.Addr32 {
		return m.Base
	}
	e.lea(e.temporary(), m)
	return e.spare
}

// logOperands logs what an instruction is about to do.
func (e blockEmitter) logOperands(in *x86.Inst) {
	switch {
	case in.Class == x86.Gather:
		e.logGather(in)
	case in.Class == x86.String:
		for _, side := range stringSides(in) {
			e.log(in, record.Op{Size: in.Mem.Size, Writes: side.access == x86.Write}, offset(side.pointer, 0))
		}
	case in.Class == x86.Flush:
		e.log(in, record.Op{Kind: record.Flush}, in.Mem)
	case in.Class == x86.WriteBack:
		e.log(in, record.Op{Kind: record.WriteBack}, in.Mem)
	case in.Class == x86.Prefetch:
		e.log(in, record.Op{Kind: record.Prefetch, Size: 1}, in.Mem)
	case in.Class == x86.Timer:
		e.reserve(in, record.Op{Kind: record.Timer, Size: uint16(in.Clock())})
	case in.Class == x86.Fence:
		e.reserve(in, record.Op{Kind: record.Fence})
	case in.Is(x86.SyscallCode):
		e.log(in, record.Op{Kind: record.Syscall}, offset(x86.RAX, 0))
		e.log(in, record.Op{Kind: record.Operand}, offset(x86.RSI, 0))
		e.log(in, record.Op{Kind: record.Operand}, offset(x86.RDX, 0))
	case in.HasMem && in.Access != 0:
		e.log(in, accessOf(in), in.Mem)
	}
	e.logStack(in)
}

func accessOf(in *x86.Inst) record.Op {
	m := in.Mem
	isLocal := m.Base == x86.RSP && m.Index == x86.NoReg || m.Base == x86.RBP && m.Index == x86.NoReg && m.Disp < 0
	return record.Op{Size: max(m.Size, 1), Writes: in.Access&x86.Write != 0, Incidental: isLocal || m.Segment == x86.FS || in.Flow != x86.Next}
}

func (e blockEmitter) logStack(in *x86.Inst) {
	op := record.Op{Size: 8, Writes: in.Stack == x86.Write, Incidental: true}
	switch {
	case in.Flow == x86.IndirectJump:
		e.log(in, record.Op{Kind: record.Operand}, offset(x86.RSP, 0))
	case in.Is(x86.Leave):
		e.log(in, op, offset(x86.RBP, 0))
	case in.Stack == x86.Write:
		e.log(in, op, offset(x86.RSP, -8))
	case in.Stack == x86.Read:
		e.log(in, op, offset(x86.RSP, 0))
	}
}

// isAmidRun reports whether a push or pop need not be logged, because others of its run that are
// logged lie on either side, less than a line apart.
func isAmidRun(insts []x86.Inst, i int) bool {
	const wordsInLine = 8
	continues := func(in *x86.Inst) bool {
		isPushOrPop := in.Is(x86.Push) || in.Is(x86.Pop)
		return in.Stack == insts[i].Stack && (isPushOrPop || in.Flow == x86.Return || in.Flow == x86.Call)
	}
	return i%wordsInLine != 0 && i+1 < len(insts) && continues(&insts[i-1]) && continues(&insts[i]) && continues(&insts[i+1])
}

type stringSide struct {
	pointer x86.Reg
	access  x86.Access
}

func stringSides(in *x86.Inst) (sides []stringSide) {
	source, destination := in.StringAccess()
	if source != 0 {
		sides = append(sides, stringSide{x86.RSI, source})
	}
	if destination != 0 {
		sides = append(sides, stringSide{x86.RDI, destination})
	}
	return sides
}

// repeated translates a string instruction with a rep prefix. Where its pointers end up tells its
// length and direction, also when it stops early.
func (e blockEmitter) repeated(in *x86.Inst) {
	sides := stringSides(in)
	ends := make([]x86.Memory, len(sides))
	for i, side := range sides {
		e.log(in, record.Op{Kind: record.Sweep, Size: in.Mem.Size, Writes: side.access == x86.Write}, offset(side.pointer, 0))
		ends[i] = e.reserve(in, record.Op{Kind: record.Operand})
	}
	e.bytes(e.bytesOf(in)...)
	// Its words are not whole until the ends are logged, so an interruption here loses them.
	e.state.pc = in.End()
	e.become(e.state)
	for i, side := range sides {
		e.store(ends[i], side.pointer)
	}
	e.finish(in)
}

func (e blockEmitter) logGather(in *x86.Inst) {
	lanes, indexSize := in.Lanes()
	base := in.Mem
	base.Index = x86.NoReg
	e.log(in, record.Op{Kind: record.Gather, Size: in.Mem.Size, Writes: in.Access == x86.Write}, base)

	shape := [record.GatherIndexWords + record.GatherMaskWords]uint16{uint16(lanes), uint16(indexSize), uint16(in.Mem.Scale)}
	if in.Encoding == x86.EVEX {
		shape[3] = 1
	}
	var words [len(shape)]x86.Memory
	for i, size := range shape {
		words[i] = e.reserve(in, record.Op{Kind: record.Operand, Size: size})
	}
	e.storeVector(words[0], in.Mem.Index, int(in.VecLen), in.Encoding)
	if mask := words[record.GatherIndexWords]; in.Encoding == x86.EVEX {
		e.storeMask(mask, in.Mask)
	} else {
		e.storeVector(mask, in.VVVV, int(in.VecLen), x86.VEX)
	}
}
