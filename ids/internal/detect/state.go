package detect

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/rule"
)

// State is some of what a rule asks of variables and does to them.
//
// A flow's worker keeps its flowbits. But xbits belong to hosts, whose flows are on all workers, and sets that rules
// change belong to all. So they are left to the one stage that sees every match in packet order; and with them every flowbit that
// depends on one. That is why alerts do not depend on the number of workers.
type State struct {
	Conditions []rule.Condition
	Lookups    []Lookup // of one match
	Effects    []rule.Effect
}

// A Lookup asks that one of a buffer's values pass the keywords for sets that rules change.
type Lookup struct {
	Uses   []*rule.SetUse
	Values [][]byte

	section *rule.Section
}

func changes(use *rule.SetUse) bool { return use.Set.Changes }

// deferLookup keeps a value with which a section has passed all else.
func (d *Detector) deferLookup(section *rule.Section, value []byte) {
	if len(d.lookups) == 0 || d.lookups[len(d.lookups)-1].section != section {
		lookup := Lookup{section: section}
		for i := range section.Steps {
			if step := &section.Steps[i]; step.Kind == rule.InSet && changes(step.Set) {
				lookup.Uses = append(lookup.Uses, step.Set)
			}
		}
		d.lookups = append(d.lookups, lookup)
	}
	last := &d.lookups[len(d.lookups)-1]
	last.Values = append(last.Values, slices.Clone(value))
}

type variableSet map[rule.Variable]bool

// spread adds all of the variables if one is in the set or belongs to a host, and reports whether so.
func (set variableSet) spread(force bool, operand rule.Operand, variables ...rule.Variable) bool {
	if operand.Name != (rule.Name{}) {
		variables = append(slices.Clip(variables), rule.Variable{Name: operand.Name, Owner: rule.ByFlow})
	}
	if !force && !slices.ContainsFunc(variables, func(v rule.Variable) bool { return set[v] || v.IsOfHosts() }) {
		return false
	}
	for _, v := range variables {
		if v.Owner != rule.ByTransaction {
			set[v] = true
		}
	}
	return true
}

func sharedVariables(rules []*rule.Rule) variableSet {
	set := variableSet{}
	for before := -1; before < len(set); {
		before = len(set)
		for _, r := range rules {
			depends := slices.ContainsFunc(r.Sets, changes)
			for _, c := range r.Conditions {
				depends = set.spread(false, c.Operand, c.Variables...) || depends
			}
			for _, e := range r.Effects {
				set.spread(depends, e.Operand, e.Variable)
			}
		}
	}
	return set
}

func splitState(r *rule.Rule, set variableSet) (local, shared State) {
	home := func(v rule.Variable) *State {
		if set[v] {
			return &shared
		}
		return &local
	}
	for _, c := range r.Conditions {
		state := home(c.Variables[0])
		state.Conditions = append(state.Conditions, c)
	}
	for _, e := range r.Effects {
		state := home(e.Variable)
		state.Effects = append(state.Effects, e)
	}
	return local, shared
}
