// Package controlflow recovers the control-flow graph of a function from its machine code, and the
// forest of loops in that graph.
//
// A loop is a cycle of the graph, never just a backward jump. Where the graph is reducible the
// loops are the natural ones, each headed by the block that dominates it. A cycle with several
// ways in is kept as one irreducible loop, headed by the block that is reached first.
package controlflow

import (
	"iter"
	"sort"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Graph is one function, its cold parts included. It does not change once built.
type Graph struct {
	File   *object.File // nil for code that no file holds; addresses are then the process's
	Blocks []Block      // in order of address
	Root   *Scope
}

// Block is a run of instructions that jumps enter only at the start and leave only at the end.
// It may hold calls.
type Block struct {
	Start      uint64
	Code       []byte
	Successors []int32 // indices into Graph.Blocks
	// Scope is the innermost loop, or else the function. It is nil for a block that no edge from
	// the entry reaches and that lies in no loop, such as an exception's landing pad.
	Scope *Scope
}

// Scope is a function or one of its loops.
type Scope struct {
	Graph       *Graph
	Parent      *Scope   // nil for the function
	Children    []*Scope // in order of header
	Header      uint64   // the function's entry, or where each iteration starts
	Depth       int      // 0 for the function
	Irreducible bool

	source []object.Frame // once asked for
}

// IsLoop reports whether the scope is a loop.
func (s *Scope) IsLoop() bool { return s.Parent != nil }

// Encloses reports whether inner is s or lies within it.
func (s *Scope) Encloses(inner *Scope) bool {
	for inner != nil && inner.Depth > s.Depth {
		inner = inner.Parent
	}
	return inner == s
}

// Blocks yields the blocks of the scope and of the loops within it, in order of address.
func (s *Scope) Blocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for i := range s.Graph.Blocks {
			block := &s.Graph.Blocks[i]
			if (!s.IsLoop() || s.Encloses(block.Scope)) && !yield(block) {
				return
			}
		}
	}
}

// BlockAt returns the block that holds addr, or nil.
func (g *Graph) BlockAt(addr uint64) *Block {
	i := sort.Search(len(g.Blocks), func(i int) bool { return g.Blocks[i].Start > addr }) - 1
	if i < 0 || addr >= g.Blocks[i].End() {
		return nil
	}
	return &g.Blocks[i]
}

// ScopeAt returns the innermost loop that holds addr, or else the function.
func (g *Graph) ScopeAt(addr uint64) *Scope {
	if block := g.BlockAt(addr); block != nil && block.Scope != nil {
		return block.Scope
	}
	return g.Root
}

// End returns the address after the block.
func (b *Block) End() uint64 { return b.Start + uint64(len(b.Code)) }

// Instructions yields each instruction of the block with its bytes.
func (b *Block) Instructions() iter.Seq2[*x86.Inst, []byte] {
	return func(yield func(*x86.Inst, []byte) bool) {
		for code, addr := b.Code, b.Start; len(code) > 0; {
			in, err := x86.Decode(code, addr)
			if err != nil || !yield(&in, code[:in.Len]) {
				return
			}
			code, addr = code[in.Len:], in.End()
		}
	}
}

// Last returns the instruction that ends the block.
func (b *Block) Last() (last x86.Inst) {
	for in := range b.Instructions() {
		last = *in
	}
	return last
}
