package shape

import (
	"encoding/binary"
	"maps"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

type callEdge struct {
	caller, callee *controlflow.Graph
	at             uint64
}

// callsOf returns the calls of some functions: direct, through the linker's tables, or by a
// caller that takes the function's address. Callers larger than maxSize are left out.
func (x *index) callsOf(graphs []*controlflow.Graph, maxSize uint64) []callEdge {
	if len(graphs) == 0 {
		return nil
	}
	targets := map[uint64]*controlflow.Graph{}
	for _, graph := range graphs {
		targets[graph.Root.Header] = graph
	}
	entries := maps.Clone(targets)
	for slot, addr := range x.pointers() {
		if graph := entries[addr]; graph != nil {
			// Code reaches a table of functions through the address of its start.
			const maxTableOffset = 64
			for offset := uint64(0); offset <= maxTableOffset; offset += 8 {
				if !x.isImport(slot - offset) {
					targets[slot-offset] = graph
				}
			}
		}
	}
	for slot, name := range x.program.File.Imports() {
		if graph := targets[x.exported()[name]]; graph != nil {
			targets[slot] = graph
		}
	}
	return x.callsTo(targets, maxSize)
}

// callsTo returns the functions that refer to one of the addresses, themselves or through a stub.
func (x *index) callsTo(targets map[uint64]*controlflow.Graph, maxSize uint64) (calls []callEdge) {
	confirm := func(r reference, callee *controlflow.Graph) {
		if function := x.program.File.FunctionAt(r.at); function != nil && function.Size() > maxSize {
			return
		}
		if caller, in := x.instructionAt(r.at); caller != nil && x.refersTo(&in, r.to) {
			calls = append(calls, callEdge{caller, callee, r.at})
		}
	}
	stubs := map[uint64]*controlflow.Graph{}
	for _, r := range x.references(targets) {
		const stubAlignment = 8
		start := (r.at - 2) &^ (stubAlignment - 1)
		if slot, isStub := x.stubAt(start); isStub && slot == r.to && x.isImport(slot) {
			stubs[start] = targets[r.to]
		} else {
			confirm(r, targets[r.to])
		}
	}
	for _, r := range x.references(stubs) {
		confirm(r, stubs[r.to])
	}
	return calls
}

// refersTo reports whether an instruction goes to an address, takes it, or loads a pointer from it.
func (x *index) refersTo(in *x86.Inst, addr uint64) bool {
	if !in.HasMem || uint64(in.Mem.Disp) != addr {
		return in.Target == addr || uint64(in.Imm) == addr
	}
	return in.IsLEA() || x.isImport(addr) || x.pointers()[addr] != 0
}

func (x *index) isImport(slot uint64) bool { return x.program.File.Imports()[slot] != "" }

type reference struct{ at, to uint64 }

// references finds the four bytes that, read as a distance or in a program at a fixed address as
// an address, lead to one of the targets.
func (x *index) references(targets map[uint64]*controlflow.Graph) (found []reference) {
	if len(targets) == 0 {
		return nil
	}
	var mayBeTarget [1 << 16]bool
	for addr := range targets {
		mayBeTarget[uint16(addr)] = true
	}
	isFixed := x.program.File.IsFixed()
	for _, s := range x.segments {
		check := func(offset int, to uint64) {
			if _, ok := targets[to]; ok {
				found = append(found, reference{s.start + uint64(offset), to})
			}
		}
		for i := 0; i+4 <= len(s.code); i++ {
			word := binary.LittleEndian.Uint32(s.code[i:])
			if to := s.start + uint64(i+4) + uint64(int32(word)); mayBeTarget[uint16(to)] {
				check(i, to)
			}
			if isFixed && mayBeTarget[uint16(word)] {
				check(i, uint64(word))
			}
		}
	}
	return found
}
