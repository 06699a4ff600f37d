package rule

import (
	"fmt"
	"slices"
	"strings"
)

// A groupUse is one of Snort's commands on a group of flowbits. Its members are known once all rules are.
type groupUse struct {
	group    string // empty for all flowbits
	operator Operator
	needsAll bool   // of a test
	joins    []Name // become members, if that is all it says
	option   Option
}

// addGrouped parses the commands that name a group, and reports whether that is all there is to them.
func (p *parser) addGrouped(command, bits, group string) (isDone bool) {
	use := groupUse{group: group, operator: bitOperators[command], option: p.option}
	switch word := strings.ToLower(bits); {
	case command == "reset":
		use.group, use.operator, isDone = bits, Unset, true
	case group == "":
		return false
	case command == "set" || command == "setx":
		for name := range strings.SplitSeq(bits, "&") {
			use.joins = append(use.joins, BitVariable.Named(strings.TrimSpace(name)))
		}
		if command == "setx" {
			p.groupUses = append(p.groupUses, groupUse{group: group, operator: Unset, option: p.option})
		}
	case word == "all" || word == "any":
		use.needsAll, isDone = word == "all", true
	default:
		return false
	}
	p.groupUses = append(p.groupUses, use)
	return isDone
}

// ExpandGroups spells out what rules say of groups of flowbits, and refuses those that name a group without members.
func ExpandGroups(rules []*Rule) map[*Rule]*Fault {
	if !slices.ContainsFunc(rules, func(r *Rule) bool { return len(r.groupUses) > 0 }) {
		return nil
	}
	members, faults := groupMembers(rules), map[*Rule]*Fault{}
	for _, r := range rules {
		for _, use := range r.groupUses {
			switch {
			case use.joins != nil:
			case len(members[use.group]) == 0 && use.group != "":
				faults[r] = r.FaultAt(use.option, fmt.Sprintf("no rule that is loaded sets a flowbit of the group %s", use.group))
			default:
				r.expand(use, members[use.group])
			}
		}
	}
	return faults
}

func groupMembers(rules []*Rule) map[string][]Variable {
	type membership struct {
		group string
		name  Name
	}
	members, known := map[string][]Variable{}, map[membership]bool{}
	join := func(group string, name Name) {
		if !known[membership{group, name}] {
			known[membership{group, name}] = true
			members[group] = append(members[group], Variable{name, ByFlow})
		}
	}
	for _, r := range rules {
		for _, use := range r.groupUses {
			for _, name := range use.joins {
				join(use.group, name)
			}
		}
		for _, e := range r.Effects {
			if kind, _ := KindOf(e.Name); kind == BitVariable && e.Owner == ByFlow {
				join("", e.Name)
			}
		}
	}
	return members
}

func (r *Rule) expand(use groupUse, members []Variable) {
	isTest := use.operator == IsSet || use.operator == IsNotSet
	if isTest && !use.needsAll {
		r.Conditions = append(r.Conditions, Condition{Variables: members, Operator: use.operator, Option: use.option})
		return
	}
	var effects []Effect
	for i, v := range members {
		if isTest {
			r.Conditions = append(r.Conditions, Condition{Variables: members[i : i+1], Operator: use.operator, Option: use.option})
		} else {
			effects = append(effects, Effect{Variable: v, Operator: use.operator})
		}
	}
	r.Effects = append(effects, r.Effects...) // so that what the rule sets by name stays set
}

// actsOnGroup is for the kind of a rule, which is settled before its groups are.
func (r *Rule) actsOnGroup() bool {
	return slices.ContainsFunc(r.groupUses, func(use groupUse) bool { return use.joins == nil })
}
