package controlflow

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const pageSize = 4096

// Unbounded holds the graphs of code whose functions nothing describes: what a JIT wrote, or a
// file without symbols and unwind tables. Each is what jumps reach from the address at which the
// code was first seen. The zero value is ready to use.
type Unbounded struct {
	byPage map[uint64][]*Graph
}

// Reach returns the part of bounds that is searched for the code of a function seen at addr.
func Reach(addr uint64, bounds object.Range) object.Range {
	const back, ahead = 1 << 10, 31 << 10
	if !bounds.Contains(addr) {
		return object.Range{}
	}
	return object.Range{Start: addr - min(back, addr-bounds.Start), End: addr + min(ahead, bounds.End-addr)}
}

// GraphAt returns the graph that holds addr, or nil if no instruction starts there. For a new
// graph it reads the Reach of addr within bounds.
func (u *Unbounded) GraphAt(addr uint64, bounds object.Range, read func(object.Range) []byte) *Graph {
	return u.graphAt(addr, func() *builder {
		bounds = Reach(addr, bounds)
		return &builder{listing: listingOf(part{bounds.Start, read(bounds)}), neverReturns: func(*x86.Inst) bool { return false }}
	})
}

func listingOf(p part) *listing {
	l := &listing{}
	l.add(p)
	return l
}

func (u *Unbounded) graphAt(addr uint64, newBuilder func() *builder) *Graph {
	for _, graph := range u.byPage[addr/pageSize] {
		if graph.BlockAt(addr) != nil {
			return graph
		}
	}
	graph := newBuilder().build(addr)
	if graph == nil {
		return nil
	}
	if u.byPage == nil {
		u.byPage = map[uint64][]*Graph{}
	}
	for i := range graph.Blocks {
		block := &graph.Blocks[i]
		block.Code = bytes.Clone(block.Code) // lets go of the rest of what was read
		for page := block.Start / pageSize; page <= (block.End()-1)/pageSize; page++ {
			if listed := u.byPage[page]; len(listed) == 0 || listed[len(listed)-1] != graph {
				u.byPage[page] = append(listed, graph)
			}
		}
	}
	return graph
}

// Forget drops the graphs with code in a page, if isCurrent denies one of their blocks.
func (u *Unbounded) Forget(page uint64, isCurrent func(*Block) bool) {
	for _, graph := range slices.Clone(u.byPage[page/pageSize]) {
		if !slices.ContainsFunc(graph.Blocks, func(block Block) bool { return !isCurrent(&block) }) {
			continue
		}
		for _, block := range graph.Blocks {
			for page := block.Start / pageSize; page <= (block.End()-1)/pageSize; page++ {
				u.byPage[page] = slices.DeleteFunc(u.byPage[page], func(other *Graph) bool { return other == graph })
			}
		}
	}
}
