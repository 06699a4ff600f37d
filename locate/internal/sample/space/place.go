package space

import (
	"path/filepath"
	"regexp"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/unwind"
)

// Place is an instruction of a process, or the call before a return address.
type Place struct {
	Mapping *Mapping // nil outside any
	Binary  *Binary  // nil for generated code, and where the file is not to be had
	// Addr is that of the instruction or the return address: in the binary, or without one the process.
	Addr uint64
	// Scope is the innermost loop or function. It is nil in a linker's stub, in unknown code, and in
	// a runtime library that is not worked out.
	Scope *controlflow.Scope
	Block *controlflow.Block // nil if Scope is, and between the blocks of a function

	IsSystem  bool // in a library that came with the system
	IsRuntime bool // in the vDSO or a language's own library

	isReturn bool
	rule     *unwind.Rule
	call     *x86.Inst
	hasCall  bool // call is known, if only to be nil
}

type placeKey struct {
	addr     uint64
	isReturn bool
}

// At returns the instruction at addr.
func (s *Space) At(addr uint64) *Place { return s.place(placeKey{addr, false}) }

// Before returns the call that returns to addr.
func (s *Space) Before(addr uint64) *Place { return s.place(placeKey{addr, true}) }

var runtimeLibrary = regexp.MustCompile(`^(\[vdso\]|(ld-linux-x86-64|ld-musl-x86_64|ld|libc|libm|libdl|librt|libpthread|libgcc_s|libgomp|libstdc\+\+|libc\+\+)(-[0-9.]+)?\.so.*)$`)

func (s *Space) place(key placeKey) *Place {
	if p := s.places[key]; p != nil {
		return p
	}
	p := &Place{Addr: key.addr, isReturn: key.isReturn}
	m := s.MappingAt(key.addr)
	if m == nil || !m.Executable {
		return p
	}
	p.Mapping = m
	p.IsSystem = object.IsSystemLibrary(m.Name())
	p.IsRuntime = runtimeLibrary.MatchString(filepath.Base(m.Name()))

	var graph *controlflow.Graph
	p.Binary = s.binaryOf(m)
	p.Addr -= m.bias
	switch {
	case p.Binary == nil:
		graph = s.generated.GraphAround(key.addr, object.Range{Start: m.Start, End: m.End}, s.readRange)
	case p.IsRuntime && s.detail == ProgramOnly && p.Binary.tableRule(p.within()) != nil:
	case p.Binary.File.FunctionAt(p.within()) != nil:
		graph = p.Binary.GraphAt(p.within())
	default:
		graph = p.Binary.GraphAround(p.Addr) // which needs the start of an instruction
	}
	if graph != nil {
		p.Block, p.Scope = graph.BlockAt(p.within()), graph.ScopeAt(p.within())
		if p.Block == nil {
			p.Block, p.Scope = graph.BlockAt(p.Addr), graph.ScopeAt(p.Addr)
		}
	}
	if s.places == nil {
		s.places = map[placeKey]*Place{}
	}
	s.places[key] = p
	return p
}

func (s *Space) readRange(r object.Range) []byte {
	data := make([]byte, r.Size())
	return data[:s.source.ReadMemory(s.PID, r.Start, data)]
}

// within returns an address inside the instruction. What follows a call may be another function.
func (p *Place) within() uint64 {
	if p.isReturn {
		return p.Addr - 1
	}
	return p.Addr
}

// File returns the file that holds the instruction, or nil.
func (p *Place) File() *object.File {
	if p.Binary == nil {
		return nil
	}
	return p.Binary.File
}

// Instruction returns the place as a profile names it.
func (p *Place) Instruction() profile.Place {
	place := profile.Place{File: p.File(), Addr: p.Addr}
	if p.isReturn && p.Call() != nil {
		place.Addr = p.call.Addr
	}
	return place
}

// Call returns the call that a return address follows, or nil if it follows none that is known.
func (p *Place) Call() *x86.Inst {
	if !p.hasCall && p.Block != nil {
		for in := range p.Block.Instructions() {
			if in.End() == p.Addr && (in.Flow == x86.Call || in.Flow == x86.IndirectCall) {
				p.call = in
			}
		}
	}
	p.hasCall = true
	return p.call
}

// isPlausibleReturn checks an address that no unwind table vouches for. Where the code is not to be
// had, or its bounds are not, there is nothing to check it against.
func (p *Place) isPlausibleReturn() bool {
	if p.Scope == nil || p.Binary == nil || p.Binary.File.FunctionAt(p.within()) == nil {
		return p.Mapping != nil
	}
	return p.Call() != nil
}

func (p *Place) epilogueRule() *unwind.Rule {
	if p.Binary == nil {
		return unwind.FromEpilogue(p.Scope.Graph, p.Addr)
	}
	if _, ok := p.Binary.epilogues[p.Addr]; !ok {
		p.Binary.epilogues[p.Addr] = unwind.FromEpilogue(p.Scope.Graph, p.Addr)
	}
	return p.Binary.epilogues[p.Addr]
}

func (p *Place) unwindRule() *unwind.Rule {
	if p.rule == nil && p.Binary != nil {
		p.rule = p.Binary.tableRule(p.within())
		if p.rule == nil && p.Binary.File.IsStub(p.Addr) {
			p.rule = unwind.AtEntry(p.Binary.File.ABI())
		}
	}
	if p.rule == nil && p.Scope != nil {
		p.rule = p.epilogueRule()
	}
	if p.rule == nil {
		p.rule = unwind.FramePointer
	}
	return p.rule
}
