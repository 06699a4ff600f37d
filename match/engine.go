package match

import (
	"github.com/pinspot/pinspot/match/internal/automaton"
	"github.com/pinspot/pinspot/match/internal/filter"
	"github.com/pinspot/pinspot/match/internal/patterns"
)

// An automaton that does all the work may have a larger table than one that stands by.
const (
	maxMainTable    = 256 << 20
	maxStandbyTable = 32 << 20
)

// build picks the engine. The filter wins unless the patterns are so short or so alike that it
// would stop at most positions.
func build(set *patterns.Set, o options) *Matcher {
	if !o.automatonOnly {
		if plan := filter.NewPlan(set); plan.Cost() < float64(automatonCost(set, maxMainTable)) {
			return withFilter(set, plan.Build())
		}
	}
	return withAutomaton(set, automaton.Build(set, maxMainTable))
}

func withFilter(set *patterns.Set, f *filter.Filter) *Matcher {
	return &Matcher{set: set, filter: f, automatonCost: automatonCost(set, maxStandbyTable)}
}

func withAutomaton(set *patterns.Set, a *automaton.Automaton) *Matcher {
	m := &Matcher{set: set}
	m.automaton.Store(a)
	return m
}

// automatonCost estimates the cycles that the automaton spends on a byte of text that is full of
// near matches. They go mostly to cache misses.
func automatonCost(set *patterns.Set, maxTable int64) int {
	switch size := automaton.TableSizeEstimate(set); {
	case size <= 1<<20:
		return 3
	case size <= maxStandbyTable:
		return 6
	case size <= maxTable:
		return 12
	case set.TotalLen() <= 1<<20:
		return 48
	default:
		return 160
	}
}

func (m *Matcher) needAutomaton() *automaton.Automaton {
	if m.automaton.Load() == nil {
		m.automatonOnce.Do(func() { m.automaton.Store(automaton.Build(m.set, maxStandbyTable)) })
	}
	return m.automaton.Load()
}
