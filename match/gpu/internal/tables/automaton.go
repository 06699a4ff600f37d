package tables

import (
	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/internal/automaton"
)

// MaxAutomatonSize is the most memory that one of the automaton's tables may take. It is built when
// a scan first needs it, and this keeps that pause to about a second.
const MaxAutomatonSize = 1 << 30

// Automaton is the automaton kernel's tables. automaton.cu says how they are used.
type Automaton struct {
	Machines       []automaton.Rows // one for the keys that ignore case, and one for the others
	Outputs        []uint64
	Overlap, Chunk int
}

// automatonFits reports, without building it, whether the keys' automaton is small enough.
func automatonFits(keys *keySet) bool {
	return automaton.TableSizeEstimate(keys.set) <= MaxAutomatonSize
}

// NewAutomaton builds the automaton, or returns nil if it is too large.
func NewAutomaton(m *match.Matcher) *Automaton {
	keys := newKeys(m)
	if !automatonFits(keys) {
		return nil
	}
	machines, chain := automaton.BuildRows(keys.set, MaxAutomatonSize)
	if machines == nil {
		return nil
	}
	a := &Automaton{Machines: machines, Outputs: make([]uint64, len(keys.index))}
	for id, next := range chain {
		a.Outputs[id] = uint64(next)<<32 | uint64(keys.index[id])
	}
	// Short chunks leave room for more threads, and long ones waste less on the overlap.
	a.Overlap, a.Chunk = (keys.set.MaxLen()+2)&^3, 4*17
	if a.Overlap > 32 {
		a.Chunk = 4 * 33
	}
	return a
}
