package ruleset

import (
	_ "embed"
	"strings"
)

// stockText has the variables of Suricata's own configuration, and a few more from Snort's.
//
//go:embed stock.vars
var stockText string

func stockVariables() map[string]string {
	variables := map[string]string{}
	for assignment := range strings.FieldsSeq(stockText) {
		name, value, _ := strings.Cut(assignment, "=")
		variables[name] = value
	}
	return variables
}
