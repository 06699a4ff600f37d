package shape

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// slotsAssigned returns the variables in which some callers put the address of a function, as a
// program does that picks an instruction for its processor. The address may be the result of a callee.
func (x *index) slotsAssigned(calls []callEdge) map[uint64]*controlflow.Graph {
	slots := map[uint64]*controlflow.Graph{}
	walked := map[*controlflow.Graph]bool{}
	for _, c := range calls {
		if c.takesAddress {
			x.takers[c.caller] = true
			x.taken[c.callee.Root.Header] = c.callee
		}
		mayAssign := c.takesAddress || x.takers[c.callee]
		if !mayAssign || walked[c.caller] || x.GaveUp() || x.orderOf(c.caller).size > maxDetourSize || !storesWord(c.caller) {
			continue
		}
		walked[c.caller] = true
		w := x.walk(c.caller, func(_ *walker, graph *controlflow.Graph) bool { return x.takers[graph] })
		for _, e := range ofKind(store, w.events) {
			slot, isVariable := e.address.inImage()
			for _, addr := range possibleAddresses(e.stored.value) {
				if isVariable && x.taken[addr] != nil && !slices.Contains(x.assigned[slot], addr) {
					x.assigned[slot] = append(x.assigned[slot], addr)
					slots[slot] = x.taken[addr]
				}
			}
		}
	}
	return slots
}

// storesWord reports whether a function may put an address in a variable.
func storesWord(graph *controlflow.Graph) bool {
	for block := range graph.Root.Blocks() {
		for in := range block.Instructions() {
			_, isVariable := in.Mem.Fixed()
			if in.HasMem && isVariable && in.IsMove() && in.Access == x86.Write && in.Mem.Size == lift.WordSize {
				return true
			}
		}
	}
	return false
}
