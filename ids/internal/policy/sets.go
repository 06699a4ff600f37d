package policy

import (
	"errors"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/dataset"
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// Use opens the sets that the rules of a program change. It must come before their matches.
func (p *Policy) Use(program *detect.Program) (err error) {
	if program == p.program {
		return nil
	}
	p.program = program
	for _, set := range program.ChangingSets {
		err = errors.Join(err, p.sets.Open(set))
	}
	return err
}

// Save writes the sets that rules ask to have saved.
func (p *Policy) Save() error { return p.sets.Save() }

// passes tries the values of a buffer until one passes all that the rule asks of it.
func (p *Policy) passes(lookup *detect.Lookup) bool {
	return slices.ContainsFunc(lookup.Values, func(value []byte) bool {
		for _, use := range lookup.Uses {
			if !apply(use, p.sets.Of(use.Set), value) {
				return false
			}
		}
		return true
	})
}

func apply(use *rule.SetUse, set *dataset.Changing, value []byte) bool {
	switch use.Operator {
	case rule.Assign:
		return set.Add(value)
	case rule.Unset:
		return set.Remove(value)
	}
	return set.Has(value, use.Subdomains) == (use.Operator == rule.IsSet)
}
