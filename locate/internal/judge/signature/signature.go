// Package signature picks bytes of a loop by which its other copies can be found, and writes them
// as patterns and as rules.
//
// The bytes must be the same wherever the object file is linked, so a signature is a run of
// instructions that the linker leaves alone. They must also be rare, and with no corpus at hand
// rarity is estimated: flushes and timer reads count for much, and a function's housekeeping for
// little.
package signature

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/profile"
)

const (
	minLength = 16
	maxLength = 96
	reach     = 16 << 10 // how far from a header, or into a helper, bytes are looked for
	// minWeight is more than any common idiom has, such as a loop that flushes a range, or a
	// fenced read of the timer. A run with neither a flush nor a timer needs minPlainWeight.
	minWeight      = 24
	minPlainWeight = 26

	flushWeight = 8
	timerWeight = 4
)

// Of returns the signature of a loop in a file, or nil if it has no distinctive bytes. Where the loop is
// too plain, as one of nothing but calls is, the bytes may come from the code just around it, or
// else from the functions that hold the helpers: its flush and its timer.
func Of(loop *controlflow.Scope, helpers ...profile.Place) []byte {
	file := loop.Graph.File
	own := instructionsOf(file, slices.DeleteFunc(slices.Collect(loop.Graph.Root.Blocks()), func(block *controlflow.Block) bool {
		return block.Start > loop.Header+reach || block.End()+reach < loop.Header
	}))
	for i := range own {
		own[i].inLoop = loop.Encloses(loop.Graph.ScopeAt(own[i].Addr))
	}
	inLoop := slices.DeleteFunc(slices.Clone(own), func(in instruction) bool { return !in.inLoop })

	var called []instruction
	for _, place := range helpers {
		if place.File != file || loop.Graph.BlockAt(place.Addr) != nil {
			continue
		}
		if f := file.FunctionAt(place.Addr); f != nil {
			called = append(called, instructionsOf(file, []*controlflow.Block{{Start: f.Start, Code: file.Read(f.Start, min(f.Size(), reach))}})...)
		}
	}
	touchesLoop := func(r run) bool { return slices.ContainsFunc(r, func(in instruction) bool { return in.inLoop }) }
	for _, candidates := range [][]run{
		runsOf(inLoop),
		slices.DeleteFunc(runsOf(own), func(r run) bool { return !touchesLoop(r) }),
		slices.DeleteFunc(runsOf(called), func(r run) bool { return !r.probes() }),
	} {
		candidates = slices.DeleteFunc(candidates, func(r run) bool { return !r.isDistinctive() })
		if len(candidates) > 0 {
			return slices.MaxFunc(candidates, func(a, b run) int { return cmp.Compare(a.rank(), b.rank()) }).bytes()
		}
	}
	return nil
}

type instruction struct {
	x86.Inst
	code   []byte
	inLoop bool
}

// instructionsOf returns those instructions of some blocks that the linker leaves alone.
func instructionsOf(file *object.File, blocks []*controlflow.Block) (kept []instruction) {
	for _, block := range blocks {
		piece := object.Range{Start: blocks[0].Start, End: blocks[len(blocks)-1].End()}
		if function := file.FunctionAt(block.Start); function != nil {
			piece = function.Range
		}
		for in, code := range block.Instructions() {
			if !isFixedUp(in, piece, file) {
				kept = append(kept, instruction{Inst: *in, code: code})
			}
		}
	}
	return kept
}

// isFixedUp reports whether an instruction depends on where things were linked. All of it is left
// out, since a linker may change its opcode too: a load from the offset table can become a lea.
func isFixedUp(in *x86.Inst, piece object.Range, file *object.File) bool {
	switch {
	case in.HasMem && (in.Mem.Base == x86.RIP || in.Mem.Segment != 0), in.Flow == x86.Call:
		return true
	case in.Flow == x86.Jump, in.Flow == x86.Branch:
		return !piece.Contains(in.Target)
	}
	isAddress := func(n int64) bool { return file.IsFixed() && file.Extent().Contains(uint64(n)) }
	// A thread's variables lie just below its pointer, and the linker writes how far in four bytes.
	const maxThreadStorage, fullWidth = 1 << 20, 7
	isThreadOffset := in.Wide && in.Len >= fullWidth && (in.Is(x86.MovImmToRM) && !in.HasMem && -maxThreadStorage < in.Imm && in.Imm < -1 ||
		in.IsLEA() && in.Mem.Base != x86.RBP && in.Mem.Base != x86.RSP && -maxThreadStorage < in.Mem.Disp && in.Mem.Disp < 0)
	return isAddress(in.Imm) || in.HasMem && isAddress(in.Mem.Disp) || isThreadOffset
}

// A run is instructions that follow each other in the file.
type run []instruction

// runsOf returns, for each instruction, the longest run that ends with it and fits a signature.
func runsOf(instructions []instruction) (runs []run) {
	first := 0
	for i := range instructions {
		if i > 0 && instructions[i-1].End() != instructions[i].Addr {
			first = i
		}
		for instructions[i].End()-instructions[first].Addr > maxLength {
			first++
		}
		runs = append(runs, instructions[first:i+1])
	}
	return runs
}

func (r run) bytes() (code []byte) {
	for _, in := range r {
		code = append(code, in.code...)
	}
	return code
}

func (r run) has(class x86.Class) bool {
	return slices.ContainsFunc(r, func(in instruction) bool { return in.Class == class })
}

func (r run) probes() bool { return r.has(x86.Flush) || r.has(x86.Timer) }

// weight estimates the bytes that say something: not zeros, and not those of a repeated opcode.
func (r run) weight() (weight int) {
	for i, in := range r {
		size := len(in.code) - bytes.Count(in.code, []byte{0})
		isSpill := in.IsMove() && in.HasMem && (in.Mem.Base == x86.RSP || in.Mem.Base == x86.RBP)
		switch {
		case in.Class == x86.Flush:
			weight += size + flushWeight
		case in.Class == x86.Timer:
			weight += size + timerWeight
		case in.Class == x86.Padding, in.Stack != 0, in.RM == x86.RSP, in.Is(x86.ControlHint):
		case i > 0 && r[i-1].Opcode == in.Opcode && r[i-1].Map == in.Map:
			weight++
		case isSpill:
			weight += size / 2
		default:
			weight += size
		}
	}
	return weight
}

func (r run) isDistinctive() bool {
	needed := minPlainWeight
	if r.probes() {
		needed = minWeight
	}
	return r.weight() >= needed && r[len(r)-1].End()-r[0].Addr >= minLength
}

// rank prefers the probe itself to the bookkeeping beside it, which benign code may share.
func (r run) rank() int {
	rank := r.weight()
	for _, class := range []x86.Class{x86.Flush, x86.Timer} {
		if r.has(class) {
			rank += maxLength / 2
		}
	}
	return rank
}
