package controlflow

import (
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

// maxFunctionSize is the most code of one function that is analysed. What lies beyond is taken
// piecemeal, like code without bounds.
const maxFunctionSize = 8 << 20

// Program builds the graphs of one file as they are asked for. It is not safe for concurrent use.
type Program struct {
	File *object.File

	graphs    map[*object.Function]*Graph
	noReturn  map[uint64]bool // by the address called
	unbounded Unbounded
}

// NewProgram returns a Program that has analysed nothing yet.
func NewProgram(file *object.File) *Program {
	return &Program{File: file, graphs: map[*object.Function]*Graph{}, noReturn: map[uint64]bool{}}
}

// GraphAt returns the graph of the function that holds addr. Where the file gives no bounds, addr
// is taken for an entry. It returns nil for a linker's stub, and where there is no code.
func (p *Program) GraphAt(addr uint64) *Graph {
	if p.File.IsStub(addr) {
		return nil
	}
	function := p.File.FunctionAt(addr)
	if function == nil || function.Size() > maxFunctionSize {
		return p.unbounded.graphAt(addr, func() *builder {
			bounds := p.File.GapAt(addr)
			if function != nil {
				bounds = function.Range
			}
			bounds = Reach(addr, bounds)
			return p.builder(listingOf(part{bounds.Start, p.File.Read(bounds.Start, bounds.Size())}))
		})
	}
	if _, ok := p.graphs[function]; !ok {
		p.analyse(function)
	}
	return p.graphs[function]
}

func (p *Program) builder(l *listing) *builder {
	return &builder{listing: l, file: p.File, neverReturns: p.neverReturns}
}

func (p *Program) partOf(function *object.Function) part {
	return part{function.Start, p.File.Read(function.Start, min(function.Size(), maxFunctionSize))}
}

func (p *Program) sweep(function *object.Function) *listing {
	l := &listing{}
	l.sweep(p.partOf(function))
	return l
}
