package ruleset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/rule"
)

// Doubts returns warnings of rules that load and are unlikely to do what their authors meant.
func (s *Set) Doubts() (doubts []*rule.Fault) {
	assigned := map[rule.Variable]bool{}
	names := map[string]bool{}
	for _, r := range s.Rules {
		for _, e := range r.Effects {
			if e.Operator != rule.Unset {
				assigned[storeOf(e.Variable)] = true
				names[e.Name.Value()] = true
			}
		}
	}
	for _, r := range s.Rules {
		doubts = append(doubts, r.Doubts()...)
		if _, isKnown := s.classes[strings.ToLower(r.Class)]; r.Class != "" && !isKnown {
			message := fmt.Sprintf("the class %q is not known%s, so alerts have no category and, unless the rule gives one, priority 3",
				r.Class, rule.Suggestion(r.Class, maps.Keys(s.classes)))
			doubts = append(doubts, &rule.Fault{Source: r.Source, Extent: r.ExtentOf("classtype"), Message: message})
		}
		for _, c := range r.Conditions {
			if !slices.ContainsFunc(c.Variables, func(v rule.Variable) bool { return assigned[storeOf(v)] }) {
				doubts = append(doubts, &rule.Fault{Source: r.Source, Extent: r.Extent(c.Option), Message: neverSet(c, names)})
			}
		}
	}
	return doubts
}

// storeOf makes no difference between a source's bit and a destination's, since a host may be either.
func storeOf(v rule.Variable) rule.Variable {
	if v.Owner == rule.ByDestination {
		v.Owner = rule.BySource
	}
	return v
}

func neverSet(c rule.Condition, known map[string]bool) string {
	name := c.Variables[0].Name.Value()
	message := fmt.Sprintf("no rule that is loaded sets %s%s", name, rule.Suggestion(name, maps.Keys(known)))
	if c.Operator == rule.IsNotSet {
		return message + ", so this test always passes"
	}
	return "the rule can never fire: " + message
}

// noteUnusedVariables finds those that were given and that nothing refers to. A configuration may well have more than
// its rules need, so one from there must also look like a slip.
func (s *Set) noteUnusedVariables(ofFile map[string]string) {
	stock := stockVariables()
	for _, name := range slices.Sorted(maps.Keys(s.sources.variables)) {
		_, isStock := stock[name]
		_, isOfFile := ofFile[name]
		suggestion := rule.Suggestion(name, maps.Keys(stock))
		if !isStock && (!isOfFile || suggestion != "") && !s.variables.WasUsed(name) {
			s.Notes = append(s.Notes, fmt.Sprintf("no rule uses the variable %s%s", name, suggestion))
		}
	}
}

// noteHarmfulVariables says once what many faults have in common.
func (s *Set) noteHarmfulVariables() {
	const notableShare = 10
	counts := map[string]int{}
	for _, fault := range s.Skipped {
		if fault.OfVariable {
			counts[fault.Message]++
		}
	}
	byCount := func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) }
	total := len(s.Rules) + len(s.Skipped)
	for _, message := range slices.SortedFunc(maps.Keys(counts), byCount) {
		if counts[message]*notableShare >= total {
			s.Notes = append(s.Notes, fmt.Sprintf("%d of %d rules are skipped: %s", counts[message], total, message))
		}
	}
}
