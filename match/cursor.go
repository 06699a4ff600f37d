package match

import (
	"github.com/pinspot/pinspot/match/internal/automaton"
	"github.com/pinspot/pinspot/match/internal/filter"
)

// A cursor is what a scan carries from one block to the next, and it keeps the scan linear.
//
// Each byte earns the filter what the automaton would have spent on it. When the filter has used up
// its credit, the automaton takes a detour, and each detour in a row is longer than the last.
type cursor struct {
	credit     int // in cycles
	detour     int // bytes that the automaton has still to scan
	lastDetour int

	state          automaton.State
	stateIsCurrent bool
}

const (
	// savingsBlocks bounds the credit, and with it the suspects that one block can hold in memory.
	savingsBlocks = 2
	// maxDetourBlocks bounds how long the filter stays off after the text has changed for the better.
	maxDetourBlocks = 64
)

func (m *Matcher) newCursor() cursor { return cursor{credit: m.fullCredit()} }

// fullCredit is enough to confirm the longest pattern a few times over.
func (m *Matcher) fullCredit() int {
	return savingsBlocks*filter.MaxBlock*m.automatonCost + 2*m.MaxLen()
}

// earn returns the filter's budget for the next n bytes.
func (c *cursor) earn(m *Matcher, n int) int {
	c.credit = min(c.credit+n*m.automatonCost, m.fullCredit())
	return c.credit
}

// settle pays for a block that the filter finished.
func (c *cursor) settle(work int) {
	c.credit -= work
	c.lastDetour /= 2
	c.stateIsCurrent = false
}

// startDetour is at least long enough to outweigh the catching up of the automaton's state.
func (c *cursor) startDetour(m *Matcher) {
	shortest := filter.MaxBlock + 4*m.MaxLen()
	c.detour = max(shortest, min(4*c.lastDetour, maxDetourBlocks*filter.MaxBlock))
	c.lastDetour = c.detour
	c.credit = m.fullCredit() / savingsBlocks
}
