package app

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// YesOrNo are the Names of a Number that is 1 or 0.
var YesOrNo = map[string]uint64{"yes": 1, "true": 1, "on": 1, "1": 1, "no": 0, "false": 0, "off": 0, "0": 0}

// OneIf returns the value of such a number.
func OneIf(isSo bool) uint64 {
	if isSo {
		return 1
	}
	return 0
}

// ChoiceOf returns the keyword of a Hidden number, which takes one of its Names and no comparison.
func ChoiceOf(n *Number) Keyword {
	return Keyword{Name: n.Name, Parse: func(r Rule, text string) error {
		value, ok := n.Names[strings.ToLower(strings.Trim(text, `" `))]
		if !ok {
			return fmt.Errorf("%s takes one of %s", n.Name, strings.Join(slices.Sorted(maps.Keys(n.Names)), ", "))
		}
		return r.OneOf(n, []Range{{value, value}}, false)
	}}
}
