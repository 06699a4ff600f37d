package unwind

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// maxSearchedBlocks bounds the search for a return.
const maxSearchedBlocks = 4096

// A step is a block that the search has reached.
type step struct {
	block    *controlflow.Block
	previous int // -1 for the first
}

// FromEpilogue returns the rule for the instruction at addr by following the shortest way from it
// to a return, or nil if there is none. It serves Go, assembly and generated code.
func FromEpilogue(graph *controlflow.Graph, addr uint64) *Rule {
	first := graph.BlockAt(addr)
	if first == nil {
		return nil
	}
	steps := []step{{first, -1}}
	seen := map[int32]bool{}
	for i := 0; i < len(steps) && i < maxSearchedBlocks; i++ {
		block := steps[i].block
		if len(block.Successors) == 0 && leaves(block.Last()) {
			if p := follow(steps, i, addr); p.rsp != lost {
				return p.rule(graph.File.ABI())
			}
		}
		for _, next := range block.Successors {
			if !seen[next] {
				seen[next] = true
				steps = append(steps, step{&graph.Blocks[next], i})
			}
		}
	}
	return nil
}

// leaves recognises a return or a tail call, at the end of a block without successors.
func leaves(last x86.Inst) bool { return last.Flow == x86.Return || last.Flow == x86.Jump }

// follow applies the instructions from addr, in the first step, to the end of a step.
func follow(steps []step, last int, addr uint64) *path {
	var p *path
	start := steps[last].block.Start
	if previous := steps[last].previous; previous >= 0 {
		p = follow(steps, previous, addr)
	} else {
		p = newPath()
		start = addr
	}
	for in := range steps[last].block.Instructions() {
		if in.Addr >= start {
			p.apply(in)
		}
	}
	return p
}

// rule is that at the start of a path which ends with the return address on top of the stack.
func (p *path) rule(conventions *abi.ABI) *Rule {
	rule := AtEntry(conventions)
	rule.frame = place{base: p.rsp.base, offset: p.rsp.offset + lift.WordSize, isValue: true}
	rule.saved = slices.DeleteFunc(p.popped, func(s savedRegister) bool { return !conventions.Preserved.Has(s.register) })
	return rule
}
