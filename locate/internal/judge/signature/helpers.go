package signature

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/profile"
)

const (
	calleeReach  = 2 << 10 // how far from its entry, or from a site in it, bytes are looked for
	maxCallDepth = 4
	// maxCallees bounds the functions that are read for one loop.
	maxCallees = 48
)

// A callee is a function that a loop calls, directly or through others.
type callee struct {
	graph  *controlflow.Graph
	code   []instruction
	caller *callee // the first that was found
	depth  int
	// leadsToProbe means that it or a function that it calls holds a flush or a timer, and leadsToSite
	// that one holds whatever the engine took for those, such as the call of a clock.
	leadsToProbe, leadsToSite bool
}

// isHelper reports whether a callee is part of the attack. Any other may belong to a library, which
// another copy links differently. So may one that only passes the call of a clock on.
func (c *callee) isHelper() bool {
	isWrapper := len(c.graph.Root.Children) == 0 && len(targetsOf(c.code)) <= 1
	return c.leadsToProbe || c.leadsToSite && !isWrapper
}

// A callSearch goes through what a loop calls, nearest first.
type callSearch struct {
	program *controlflow.Program
	reached []*callee // the first is the loop itself
}

// calleesOf returns the functions of the sites, and then those that the loop calls in its own file.
func calleesOf(program *controlflow.Program, own *controlflow.Graph, code []instruction, sites []profile.Place) []*callee {
	isOutside := func(in instruction) bool { return !in.inLoop }
	loop := &callee{graph: own, code: slices.DeleteFunc(slices.Clone(code), isOutside)}
	search := callSearch{program, []*callee{loop}}
	for _, site := range sites {
		if site.File != own.File {
			continue
		}
		found := search.visit(site.Addr, loop)
		if found != nil {
			found.leadsToSite = true
		}
	}
	for i := 0; i < len(search.reached); i++ { //nolint:intrange // it grows meanwhile
		search.visitCalleesOf(search.reached[i])
	}
	return search.reached[1:]
}

func (s *callSearch) visitCalleesOf(caller *callee) {
	for _, target := range targetsOf(caller.code) {
		if caller.depth >= maxCallDepth || len(s.reached) > maxCallees {
			return
		}
		found := s.visit(target, caller)
		if found == nil {
			continue
		}
		for c := caller; c != nil; c = c.caller {
			c.leadsToProbe = c.leadsToProbe || found.leadsToProbe
			c.leadsToSite = c.leadsToSite || found.leadsToSite
		}
	}
}

// visit returns the function that holds an address, or nil for a linker's stub.
func (s *callSearch) visit(addr uint64, caller *callee) *callee {
	known := slices.IndexFunc(s.reached, func(c *callee) bool { return c.graph.BlockAt(addr) != nil })
	if known >= 0 {
		return s.reached[known]
	}
	graph := s.program.GraphAt(addr)
	if graph == nil {
		return nil
	}
	found := &callee{graph: graph, code: instructionsNear(graph, addr, calleeReach), caller: caller, depth: caller.depth + 1}
	found.leadsToProbe = run(found.code).probes()
	s.reached = append(s.reached, found)
	return found
}

// targetsOf returns where some code calls, or jumps to in place of a last call.
func targetsOf(code []instruction) (targets []uint64) {
	for _, in := range code {
		isTailCall := in.Flow == x86.Jump && !run(code).span().Contains(in.Target)
		if in.Flow == x86.Call || isTailCall {
			targets = append(targets, in.Target)
		}
	}
	return targets
}
