package translate

import (
	"sort"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// Registers points at a stopped thread's general registers, in the order of x86.Reg, and at its
// instruction pointer.
type Registers struct {
	General [16]*uint64
	PC      *uint64
}

// Holds reports whether pc is in translated code.
func (c *Cache) Holds(pc uint64) bool { return pc-c.base-routinesAt < buffersAt-routinesAt }

// IsTrap reports whether a thread that makes a system call, and would go on at pc, is asking for
// the tracer.
func (c *Cache) IsTrap(pc uint64) bool { return pc-c.base == uint64(c.routines.trapEnd) }

// Leave turns the registers of a thread that stopped in translated code into the program's own,
// and logs the part of its block that has run. It reports whether an indirect jump was under way.
func (c *Cache) Leave(regs Registers, b *Buffer) (isIndirect bool) {
	s, block := c.restore(regs, b)
	cursor := b.cursor() - s.committed
	if cursor < b.taken {
		return s.fromTarget // too late to take the record back
	}
	if s.instructions > 0 {
		b.words[cursor] = c.prefix(block, s)
		cursor += 1 + s.words
	}
	b.setCursor(cursor)
	return s.fromTarget
}

// Inherit is like Leave for a new thread, which has its registers from the owner of b.
func (c *Cache) Inherit(regs Registers, b *Buffer) { c.restore(regs, b) }

func (c *Cache) restore(regs Registers, b *Buffer) (state, *block) {
	at := int(*regs.PC - c.base)
	if c.routines.trap <= at && at <= c.routines.trapEnd {
		if at >= c.routines.trapSaved {
			for i, r := range trapRegisters {
				*regs.General[r] = *b.slot(trapSlots + slot(i))
			}
		}
		at = int(uint32(*b.slot(siteSlot)))
	}
	s, block := c.stateAt(at)
	for r, value := range regs.General {
		if s.borrowed.Has(x86.Reg(r)) {
			*value = *b.slot(slot(r))
		}
	}
	*regs.PC = s.pc
	if s.fromTarget {
		*regs.PC += *b.slot(targetSlot)
	}
	return s, block
}

// stateAt emits again the fragment that holds an offset.
func (c *Cache) stateAt(at int) (state, *block) {
	e := &c.emitter
	fragments := c.fragments[min(max(at-codeAt, 0)/maxHalfSize, 1)]
	i := sort.Search(len(fragments), func(i int) bool { return int(fragments[i].at) > at }) - 1
	if i < 0 {
		e.reset(routinesAt, max(at, routinesAt))
		e.sharedRoutines()
		return e.answer, nil
	}
	f := fragments[i]
	e.reset(int(f.at), at)
	switch {
	case f.block != nil:
		e.block(f.block, f.block.decode(c.reader.insts[:0]))
	case f.isLanding:
		e.landing(f.addr, 0)
	default:
		e.stub(f.addr)
	}
	return e.answer, f.block
}

func (b *block) decode(insts []x86.Inst) []x86.Inst {
	for addr := b.Start; addr < b.End; {
		in, _ := x86.Decode(b.Code[addr-b.Start:], addr) // it decoded before
		insts, addr = append(insts, in), in.End()
	}
	return insts
}

// prefix returns the header for a block that is the part of b which had run in state s.
func (c *Cache) prefix(b *block, s state) uint64 {
	header, ok := b.prefixes[s.instructions]
	if !ok {
		if header = record.Header(c.addToTable(b.part(s)), s.words); b.prefixes == nil {
			b.prefixes = map[int]uint64{}
		}
		b.prefixes[s.instructions] = header
	}
	return header
}

func (b *block) part(s state) *record.Block {
	part := b.Block
	part.Instructions, part.Unlogged, part.Ending = uint16(s.instructions), uint8(s.unlogged), record.Continues
	part.SetOps(b.Ops[:s.words])
	return &part
}
