package unwind

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// maxSearchedBlocks bounds the search for a return.
const maxSearchedBlocks = 4096

// A path is what some instructions do to the stack, in terms of the registers before them.
type path struct {
	rsp, rbp place // with a base of NoReg once they are lost
	pushed   []place
	popped   []savedRegister
}

// FromEpilogue returns the rule for the instruction at addr by following the shortest way from it
// to a return, or nil if there is none. It serves Go, assembly and generated code.
func FromEpilogue(graph *controlflow.Graph, addr uint64) *Rule {
	first := graph.BlockAt(addr)
	if first == nil {
		return nil
	}
	steps, seen := []step{{first, -1}}, map[int32]bool{}
	for i := 0; i < len(steps) && i < maxSearchedBlocks; i++ {
		block := steps[i].block
		if len(block.Successors) == 0 && leaves(block.Last()) {
			if p := follow(steps, i, addr); p.rsp.base != x86.NoReg {
				return p.rule()
			}
		}
		for _, next := range block.Successors {
			if !seen[next] {
				seen[next], steps = true, append(steps, step{&graph.Blocks[next], i})
			}
		}
	}
	return nil
}

// A step is a block that the search has reached.
type step struct {
	block    *controlflow.Block
	previous int // -1 for the first
}

// leaves recognises a return or a tail call, at the end of a block without successors.
func leaves(last x86.Inst) bool { return last.Flow == x86.Return || last.Flow == x86.Jump }

// follow applies the instructions from addr to the end of a step.
func follow(steps []step, last int, addr uint64) path {
	p := path{rsp: place{base: x86.RSP}, rbp: place{base: x86.RBP}}
	if previous := steps[last].previous; previous >= 0 {
		p, addr = follow(steps, previous, addr), 0
	}
	for in := range steps[last].block.Instructions() {
		if in.Addr >= addr {
			p.apply(in)
		}
	}
	return p
}

func (p *path) rule() *Rule {
	frame := place{base: p.rsp.base, offset: p.rsp.offset + 8, isValue: true}
	return &Rule{Guessed: true, frame: frame, returnAddress: AtEntry.returnAddress, saved: p.popped}
}

func (p *path) apply(in *x86.Inst) {
	const add, sub, compare = 0, 5, 7
	isImmediate := (in.Is(0, 0x81) || in.Is(0, 0x83)) && in.RM == x86.RSP
	switch {
	case in.Flow != x86.Next:
	case in.Is(0, 0xc9): // leave
		p.rsp = p.rbp
		p.pop(x86.RBP)
	case in.Stack == x86.Write:
		p.rsp.offset -= 8
		p.pushed = append(p.pushed, p.rsp)
	case in.Stack == x86.Read:
		p.pop(in.RM)
	case isImmediate && in.Digit() == add:
		p.rsp.offset += in.Imm
	case isImmediate && in.Digit() == sub:
		p.rsp.offset -= in.Imm
	case isImmediate && in.Digit() != compare, (in.Is(0, 0x29) || in.Is(0, 0x01)) && in.RM == x86.RSP:
		p.rsp.base = x86.NoReg
	case in.IsLEA() && in.Mem.Index == x86.NoReg:
		p.move(in.Reg, in.Mem.Base, in.Mem.Disp)
	case in.Is(0, 0x89):
		p.move(in.RM, in.Reg, 0)
	case in.Is(0, 0x8b):
		p.move(in.Reg, in.RM, 0)
	}
}

func (p *path) move(to, from x86.Reg, offset int64) {
	value := place{base: x86.NoReg}
	switch from {
	case x86.RSP:
		value = p.rsp
	case x86.RBP:
		value = p.rbp
	}
	switch value.offset += offset; to {
	case x86.RSP:
		p.rsp = value
	case x86.RBP:
		p.rbp = value
	}
}

// pop notes where a register is saved, unless the path itself put it there.
func (p *path) pop(register x86.Reg) {
	isOwn := slices.ContainsFunc(p.pushed, func(slot place) bool { return slot.base == p.rsp.base && slot.offset == p.rsp.offset })
	if !isOwn && p.rsp.base != x86.NoReg && CalleeSaved.Has(register) {
		p.popped = append(p.popped, savedRegister{register, p.rsp})
	}
	p.rsp.offset += 8
}
