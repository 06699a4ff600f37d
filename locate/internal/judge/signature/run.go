package signature

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const (
	flushWeight = 8
	timerWeight = 4
)

type instruction struct {
	x86.Inst
	code, mask []byte
	startsRun  bool // what lies before it in the file may lie elsewhere in another
	inLoop     bool
}

func (in *instruction) isExact() bool { return !slices.Contains(in.mask, wildcard) }

// instructionsNear returns those of a function that lie within reach of an address.
func instructionsNear(graph *controlflow.Graph, addr, reach uint64) (code []instruction) {
	for i := range graph.Blocks {
		block := &graph.Blocks[i]
		if block.Start > addr+reach || block.End()+reach < addr {
			continue
		}
		for in, bytes := range block.Instructions() {
			if in.Addr <= addr+reach && in.End()+reach >= addr {
				code = append(code, instruction{Inst: *in, code: bytes})
			}
		}
	}
	link := linkage{file: graph.File, usesThreadStorage: usesThreadStorage(graph.File, code)}
	for i := range code {
		in := &code[i]
		in.startsRun = i == 0 || code[i-1].End() != in.Addr
		if !link.piece.Contains(in.Addr) {
			link.piece = pieceAt(graph, in.Addr)
			in.startsRun = true
		}
		in.mask = link.maskOf(&in.Inst)
	}
	return code
}

// pieceAt returns the part of a function that a linker keeps together: it moves the cold one apart.
func pieceAt(graph *controlflow.Graph, addr uint64) object.Range {
	if graph.File != nil {
		function := graph.File.FunctionAt(addr)
		if function != nil {
			return function.Range
		}
	}
	return object.Range{Start: graph.Blocks[0].Start, End: graph.Blocks[len(graph.Blocks)-1].End()}
}

// A run is instructions that follow each other in the file.
type run []instruction

// runsOf returns, for each instruction that it may use, the longest run that ends with it and fits a size.
func runsOf(code []instruction, maxSize uint64, mayUse func(*instruction) bool) (runs []run) {
	first := 0
	for i := range code {
		if !mayUse(&code[i]) {
			first = i + 1
			continue
		}
		if code[i].startsRun {
			first = i
		}
		for code[i].End()-code[first].Addr > maxSize {
			first++
		}
		runs = append(runs, code[first:i+1])
	}
	return runs
}

// best returns the first of the runs that rank highest, of those that are fit. It is nil if none is.
func best(runs []run, isFit func(run) bool, rank func(run) int) (found run) {
	highest := -1
	for _, r := range runs {
		ranked := rank(r)
		if ranked > highest && isFit(r) {
			found, highest = r, ranked
		}
	}
	return found
}

func (r run) bytes() (code []byte) {
	for _, in := range r {
		code = append(code, in.code...)
	}
	return code
}

func (r run) span() object.Range { return object.Range{Start: r[0].Addr, End: r[len(r)-1].End()} }

func (r run) has(class x86.Class) bool {
	return slices.ContainsFunc(r, func(in instruction) bool { return in.Class == class })
}

func (r run) probes() bool { return r.has(x86.Flush) || r.has(x86.Timer) }

func (r run) touchesLoop() bool {
	return slices.ContainsFunc(r, func(in instruction) bool { return in.inLoop })
}

// weight estimates the bytes that say something: not wildcards, zeros, or those of a repeated opcode.
func (r run) weight() (weight int) {
	for i := range r {
		weight += r.weightAt(i)
	}
	return weight
}

func (r run) weightAt(i int) int {
	in := &r[i]
	size := 0
	for j, b := range in.code {
		if b&in.mask[j] != 0 {
			size++
		}
	}
	switch {
	case in.Class == x86.Flush:
		return size + flushWeight
	case in.Class == x86.Timer:
		return size + timerWeight
	case in.Class == x86.Padding, in.Stack != 0, in.RM == x86.RSP, in.Is(x86.ControlHint):
		return 0
	case i > 0 && r[i-1].Opcode == in.Opcode && r[i-1].Map == in.Map:
		return min(size, 1)
	case in.IsMove() && in.HasMem && (in.Mem.Base == x86.RSP || in.Mem.Base == x86.RBP):
		return size / 2
	}
	return size
}

// rank prefers the probe itself to the bookkeeping beside it, which benign code may share.
func (r run) rank() int {
	const probeBonus = 48
	rank := r.weight()
	for _, class := range []x86.Class{x86.Flush, x86.Timer} {
		if r.has(class) {
			rank += probeBonus
		}
	}
	return rank
}

// pattern returns the run's bytes, with zeros for the wildcards, of which there is none at either end.
// Padding counts as wildcards, since each tool has its own, and a linker may add to it.
func (r run) pattern() (code, mask []byte) {
	for _, in := range r {
		for i, b := range in.code {
			kept := in.mask[i]
			if in.Class == x86.Padding {
				kept = wildcard
			}
			code = append(code, b&kept)
			mask = append(mask, kept)
		}
	}
	start, end := max(0, bytes.IndexByte(mask, exact)), bytes.LastIndexByte(mask, exact)+1
	return code[start:end], mask[start:end]
}
