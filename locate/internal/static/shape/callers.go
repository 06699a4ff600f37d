package shape

import (
	"maps"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

type callEdge struct {
	caller, callee *controlflow.Graph
	at             uint64
	takesAddress   bool // of the callee, rather than calling it there
}

// callsOf returns the calls of some functions: direct, through the linker's tables, or by a
// caller that takes the function's address.
func (x *index) callsOf(graphs []*controlflow.Graph, screen referenceScreen) []callEdge {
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
	calls := x.callsTo(targets, screen)
	return append(calls, x.callsTo(x.slotsAssigned(calls), screen)...)
}

// callsTo returns the functions that refer to one of the addresses, themselves or through a stub.
func (x *index) callsTo(targets map[uint64]*controlflow.Graph, screen referenceScreen) (calls []callEdge) {
	var found []reference
	stubs := map[uint64]*controlflow.Graph{}
	for _, r := range x.references(targets) {
		const opcodeSize = 2
		if x.program.File.IsStub(r.at - opcodeSize) { // Microsoft's linker does not align them
			stubs[r.at-opcodeSize] = targets[r.to]
		}
		const stubAlignment = 8
		start := (r.at - opcodeSize) &^ (stubAlignment - 1)
		if slot, isStub := x.stubAt(start); isStub && slot == r.to && x.isImport(slot) {
			stubs[start] = targets[r.to]
		} else {
			found = append(found, r)
		}
	}
	found = append(found, x.references(stubs)...)
	for _, r := range screen(found) {
		caller, in := x.instructionAt(r.at)
		if caller != nil && x.refersTo(&in, r.to) {
			callee := either(targets[r.to], stubs[r.to])
			takesAddress := in.Flow == x86.Next && callee != nil && (r.to == callee.Root.Header || x.isImport(r.to))
			calls = append(calls, callEdge{caller, callee, r.at, takesAddress})
		}
	}
	return calls
}

// A referenceScreen picks the references whose functions are worth decoding.
type referenceScreen func([]reference) []reference

func everyReference(found []reference) []reference { return found }

// refersTo reports whether an instruction goes to an address, takes it, or loads a pointer from it.
func (x *index) refersTo(in *x86.Inst, addr uint64) bool {
	if !in.HasMem || uint64(in.Mem.Disp) != addr {
		return in.Target == addr || uint64(in.Imm) == addr
	}
	return in.IsLEA() || x.isImport(addr) || x.pointers()[addr] != 0 || x.assigned[addr] != nil
}

func (x *index) isImport(slot uint64) bool { return x.program.File.Imports()[slot] != "" }
