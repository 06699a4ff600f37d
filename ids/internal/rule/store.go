package rule

import (
	"slices"
	"time"
)

// A Store holds the variables that one packet can see.
type Store interface {
	Get(Variable) (value uint32, isSet bool)
	Set(v Variable, value uint32, lifetime time.Duration)
	Unset(Variable)
}

func (o Operand) in(s Store) uint32 {
	if o.Name == (Name{}) {
		return o.Value
	}
	value, _ := s.Get(Variable{o.Name, ByFlow})
	return value
}

// Holds tests the condition. A number that is not set passes no comparison.
func (c *Condition) Holds(s Store) bool {
	return slices.ContainsFunc(c.Variables, func(v Variable) bool {
		value, isSet := s.Get(v)
		if c.Operator == IsSet || c.Operator == IsNotSet {
			return isSet == (c.Operator == IsSet)
		}
		return isSet && c.Operator.Holds(uint64(value), uint64(c.Operand.in(s)))
	})
}

// Apply makes the change. A number that is not set counts from 0.
func (e *Effect) Apply(s Store) {
	value, isSet := s.Get(e.Variable)
	switch e.Operator {
	case Unset, Toggle:
		if isSet || e.Operator == Unset {
			s.Unset(e.Variable)
			return
		}
		value = 1
	case Add:
		value += e.Operand.in(s)
	case Subtract:
		value -= e.Operand.in(s)
	default:
		value = e.Operand.in(s)
	}
	s.Set(e.Variable, value, e.Lifetime)
}
