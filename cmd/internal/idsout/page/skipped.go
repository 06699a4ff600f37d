package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/ids"
)

// skipped has the rules that did not run, by cause, commonest first.
type skipped struct {
	Total  string
	Causes []*cause
	Rest   uint64 // rules with causes that are not listed
}

type cause struct {
	Message string
	Count   uint64
	Rules   []skippedRule // the first few
	Rest    uint64
}

type skippedRule struct{ Place, Text string }

// skippedOf returns nil if all rules ran.
func skippedOf(rules *ids.Rules) *skipped {
	const maxCauses, maxRules, maxText = 100, 10, 300
	faults := rules.Skipped()
	if len(faults) == 0 {
		return nil
	}
	var causes []*cause
	byMessage := map[string]*cause{}
	for _, fault := range faults {
		c := byMessage[fault.Message]
		if c == nil {
			c = &cause{Message: clip(fault.Message, maxText)}
			byMessage[fault.Message] = c
			causes = append(causes, c)
		}
		c.Count++
		if len(c.Rules) < maxRules {
			c.Rules = append(c.Rules, skippedRule{fmt.Sprintf("%s:%d", fault.File, fault.Line), clip(fault.Text, maxText)})
		} else {
			c.Rest++
		}
	}
	slices.SortStableFunc(causes, func(a, b *cause) int { return cmp.Compare(b.Count, a.Count) })
	s := &skipped{Total: count(len(faults), "rule"), Causes: causes[:min(len(causes), maxCauses)]}
	for _, c := range causes[len(s.Causes):] {
		s.Rest += c.Count
	}
	return s
}
