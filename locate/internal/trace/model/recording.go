package model

import (
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// An instruction is one of a block that the detector wants recorded.
type instruction struct {
	*dataflow.Instruction
	stack     x86.Access
	isSyscall bool
}

func (m *Model) instructionsOf(b *record.Block) []instruction {
	described, isKnown := m.described[b]
	if isKnown {
		return described
	}
	for offset := 0; len(described) < int(b.Instructions); {
		in, err := x86.Decode(b.Code[offset:], b.Start+uint64(offset))
		if err != nil {
			break
		}
		var ops lift.Ops
		ops.Lift(&in)
		described = append(described, instruction{dataflow.Describe(&in, ops), in.Stack, in.Flow == x86.Syscall})
		offset += int(in.Len)
	}
	m.described[b] = described
	return described
}

// record tells the detector of each instruction of a block, with the address that it used.
func (t *thread) record(b *record.Block, values []uint64) {
	steps := t.model.steps[:0]
	var slot uint64 // of the latest push or pop
	next := 0
	for i, in := range t.model.instructionsOf(b) {
		step := dataflow.Step{Instruction: in.Instruction, ReadsTimer: t.timersAt>>i&1 != 0}
		for ; next < len(b.Ops) && int(b.Ops[next].Index) == i; next++ {
			op := &b.Ops[next]
			if op.Kind == record.Access || op.Kind == record.Prefetch || op.Kind == record.Flush {
				step.Addr = values[next]
				step.IsLocal = op.Incidental
			}
		}
		if in.stack != 0 {
			slot = slotOf(in.stack, step.Addr, slot)
			step.Addr = slot
			step.IsLocal = true
		}
		if in.isSyscall {
			step.Instruction = nil
			step.Changes = x86.SetOf(x86.RAX, x86.RCX, x86.R11)
		}
		steps = append(steps, step)
	}
	t.model.steps = steps
	t.probe.Record(steps)
}

// slotOf works out the address of a push or pop that was not logged, since it lay amid others.
func slotOf(access x86.Access, logged, previous uint64) uint64 {
	switch {
	case logged != 0:
		return logged
	case access == x86.Write:
		return previous - lift.WordSize
	}
	return previous + lift.WordSize
}
