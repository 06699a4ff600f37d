// Package tables builds what the kernels read: the keys, the filter and the automaton. It knows
// their layout, and nothing of the driver.
package tables

import "github.com/pinspot/pinspot/match"

// Tables are what is built before a card is at hand. The automaton waits until it is needed.
type Tables struct {
	Matcher       *match.Matcher
	Lengths       []uint32    // of the patterns
	Tails         map[int]int // by pattern, the bytes that follow its key, if any do
	Keys          []uint64
	Filter        *Filter
	AutomatonFits bool // so far as can be told without building it
}

// New builds a matcher's tables.
func New(m *match.Matcher) *Tables {
	keys := newKeys(m)
	return &Tables{
		Matcher: m, Lengths: keys.lengths, Tails: keys.tails,
		Keys: keys.layOut(), Filter: newFilter(keys), AutomatonFits: automatonFits(keys),
	}
}
