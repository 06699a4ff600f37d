package match

import (
	"testing"

	"github.com/pinspot/pinspot/match/internal/automaton"
	"github.com/pinspot/pinspot/match/internal/filter"
)

// EveryEngine compiles patterns for each engine, whichever Compile would pick.
func EveryEngine(t testing.TB, patterns []Pattern) map[string]*Matcher {
	t.Helper()
	set, err := collect(patterns)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]*Matcher{
		"filter": withFilter(set, filter.NewPlan(set).Build()),
		"table":  withAutomaton(set, automaton.Build(set, 8<<20)),
		"trie":   withAutomaton(set, automaton.Build(set, 0)),
	}
}
