package controlflow

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// The search for the entry of a function without bounds goes this far back, and tries this many.
const (
	entryReach = 8 << 10
	maxEntries = 3
)

// GraphAround is like GraphAt for an address in the midst of a function, as a sample's is. Taken
// for an entry, such an address would head every loop around it.
func (p *Program) GraphAround(addr uint64) *Graph {
	if p.File.FunctionAt(addr) != nil || p.File.IsStub(addr) {
		return p.GraphAt(addr)
	}
	read := func(r object.Range) []byte { return p.File.Read(r.Start, r.Size()) }
	return p.unbounded.around(addr, p.File.GapAt(addr), read, p.GraphAt)
}

// GraphAround is like GraphAt for an address in the midst of a function.
func (u *Unbounded) GraphAround(addr uint64, bounds object.Range, read func(object.Range) []byte) *Graph {
	return u.around(addr, bounds, read, func(entry uint64) *Graph { return u.GraphAt(entry, bounds, read) })
}

func (u *Unbounded) around(addr uint64, bounds object.Range, read func(object.Range) []byte, graphAt func(uint64) *Graph) *Graph {
	isKnown := slices.ContainsFunc(u.byPage[addr/pageSize], func(graph *Graph) bool { return graph.BlockAt(addr) != nil })
	if !isKnown && bounds.Contains(addr) {
		near := object.Range{Start: addr - min(entryReach, addr-bounds.Start), End: addr + min(entryReach/2, bounds.End-addr)}
		entries := likelyEntries(part{near.Start, read(near)}, addr, near.Start == bounds.Start)
		for _, entry := range slices.Backward(entries[max(0, len(entries)-maxEntries):]) {
			if graph := graphAt(entry); graph != nil && graph.BlockAt(addr) != nil {
				return graph
			}
		}
	}
	return graphAt(addr)
}

// likelyEntries returns the instructions up to last that nothing nearby falls into or jumps to.
func likelyEntries(p part, last uint64, startsAtEntry bool) (entries []uint64) {
	jumpedTo, called := map[uint64]bool{}, map[uint64]bool{}
	isCutOff, isFresh := startsAtEntry, startsAtEntry
	for addr := p.start; p.contains(addr); {
		code := p.code[addr-p.start:]
		in, err := x86.Decode(code, addr)
		if err != nil || code[0] == 0 && (isCutOff || code[1] == 0) { // zeros fill what is not yet written
			addr, isCutOff, isFresh = addr+1, true, err == nil
			continue
		}
		if in.Class != x86.Padding {
			if isCutOff && addr <= last {
				entries = append(entries, addr)
			}
			if isFresh { // no code precedes it, so it is an entry even if it heads a loop
				called[addr] = true
			}
			isCutOff, isFresh = !in.Flow.FallsThrough(), false
		}
		if isJump(&in) {
			jumpedTo[in.Target] = true
		} else if in.Flow == x86.Call {
			called[in.Target] = true
		}
		addr = in.End()
	}
	return slices.DeleteFunc(entries, func(entry uint64) bool { return jumpedTo[entry] && !called[entry] })
}
