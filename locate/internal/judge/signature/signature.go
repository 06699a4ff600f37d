// Package signature picks code of a loop by which its other copies can be found, and writes it as
// patterns and as rules.
//
// The code must be the same wherever the object file is linked, so what a linker may change is left
// out or masked. It must also be rare, and with no corpus at hand rarity is estimated: flushes and
// timer reads count for much, and a function's housekeeping for little.
package signature

import (
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

const loopReach = 16 << 10 // how far from a header bytes are looked for

// Signer picks the code of loops. The zero value is ready for use.
type Signer struct {
	programs map[*object.File]*controlflow.Program // the loops of a file tend to share their callees
}

// Sign gives a finding one run of plain bytes, and some fragments with wildcards, as far as each is
// distinctive. The probe's node must have a scope.
func (s *Signer) Sign(finding *report.Finding, probe *profile.Probe) {
	loop := probe.Node.Scope
	file := loop.Graph.File
	own := instructionsNear(loop.Graph, loop.Header, loopReach)
	for i := range own {
		own[i].inLoop = loop.Encloses(loop.Graph.ScopeAt(own[i].Addr))
	}
	var callees []*callee
	if file != nil {
		callees = calleesOf(s.programOf(file), loop.Graph, own, []profile.Place{probe.FlushAt, probe.TimerAt})
	}
	var helpers [][]instruction
	for _, c := range callees {
		if c.isHelper() {
			helpers = append(helpers, c.code)
		}
	}

	finding.Fragments = fragmentsOf(file, own, helpers, func() []instruction { return callerOf(probe.Node) })
	finding.Signature = plainRun(own, helpers).bytes()
	if finding.Signature == nil {
		finding.Signature = runOverNeighbours(file, own, callees).bytes()
		finding.SignatureSpansFunctions = finding.Signature != nil
	}
}

// callerOf returns the code of the function that calls a node's own, if it is in the same file.
func callerOf(node *profile.Node) []instruction {
	own := node.Scope.Graph
	for ; node != nil && node.Scope != nil; node = node.Parent {
		graph := node.Scope.Graph
		if graph != own && graph.File == own.File {
			return instructionsNear(graph, node.Scope.Header, calleeReach)
		}
	}
	return nil
}

func (s *Signer) programOf(file *object.File) *controlflow.Program {
	if s.programs == nil {
		s.programs = map[*object.File]*controlflow.Program{}
	}
	if s.programs[file] == nil {
		s.programs[file] = controlflow.NewProgram(file)
	}
	return s.programs[file]
}
