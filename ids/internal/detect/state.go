package detect

import (
	"slices"
	"time"

	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// State is some of what a rule asks of variables and does to them.
//
// A flow's worker keeps its flowbits. But xbits belong to hosts, whose flows are on all workers, so they
// are left to the one stage that sees every match in packet order; and with them every flowbit that
// depends on one. That is why alerts do not depend on the number of workers.
type State struct {
	Conditions []rule.Condition
	Effects    []rule.Effect
}

type variableSet map[rule.Variable]bool

// spread adds all of the variables if one is in the set or belongs to a host, and reports whether so.
func (set variableSet) spread(force bool, operand rule.Operand, variables ...rule.Variable) bool {
	if operand.Name != (rule.Name{}) {
		variables = append(slices.Clip(variables), rule.Variable{Name: operand.Name, Owner: rule.ByFlow})
	}
	if !force && !slices.ContainsFunc(variables, func(v rule.Variable) bool { return set[v] || v.Owner != rule.ByFlow }) {
		return false
	}
	for _, v := range variables {
		set[v] = true
	}
	return true
}

func sharedVariables(rules []*rule.Rule) variableSet {
	set := variableSet{}
	for before := -1; before < len(set); {
		before = len(set)
		for _, r := range rules {
			depends := false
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

// marks implements rule.Store.
type marks flow.Marks

func (m *marks) find(v rule.Variable) int {
	return slices.IndexFunc(m.Variables, func(held flow.Variable) bool { return held.Name == v.Name })
}

func (m *marks) Get(v rule.Variable) (value uint32, isSet bool) {
	if at := m.find(v); at >= 0 {
		return m.Variables[at].Value, true
	}
	return 0, false
}

func (m *marks) Set(v rule.Variable, value uint32, _ time.Duration) {
	if at := m.find(v); at >= 0 {
		m.Variables[at].Value = value
	} else {
		m.Variables = append(m.Variables, flow.Variable{Name: v.Name, Value: value})
	}
}

func (m *marks) Unset(v rule.Variable) {
	if at := m.find(v); at >= 0 {
		m.Variables = slices.Delete(m.Variables, at, at+1)
	}
}
