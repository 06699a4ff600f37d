package mqtt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

var keywords = []app.Keyword{
	app.ChoiceOf(qosNumber),
	app.ChoiceOf(sessionNumber),
	flagsOf(flagsNumber, map[string]uint8{"dup": dupFlag, "retain": retainFlag}),
	flagsOf(connectFlagsNumber, map[string]uint8{
		"username": userFlag, "password": passwordFlag, "will": willFlag, "will_retain": willRetainFlag, "clean_session": cleanFlag,
	}),
	{Name: "mqtt.connack.return_code", Parse: func(r app.Rule, value string) error { return r.Compare(reasonNumber, value) }},
}

// flagsOf returns a keyword that takes a comparison, or a list of flags that must be set or, after a !, clear.
func flagsOf(n *app.Number, flags map[string]uint8) app.Keyword {
	return app.Keyword{Name: n.Name, Parse: func(r app.Rule, value string) error {
		if strings.ContainsAny(value, "0123456789") {
			return r.Compare(n, value)
		}
		var named, set uint8
		for item := range strings.SplitSeq(strings.Trim(value, `"`), ",") {
			name, negated := strings.CutPrefix(strings.ToLower(strings.TrimSpace(item)), "!")
			flag := flags[strings.TrimSpace(name)]
			switch {
			case flag == 0:
				return fmt.Errorf("%q is none of the flags %s", name, strings.Join(slices.Sorted(maps.Keys(flags)), ", "))
			case named&flag != 0:
				return fmt.Errorf("the flag %s is named twice", name)
			case !negated:
				set |= flag
			}
			named |= flag
		}
		return r.Compare(n, fmt.Sprintf("&%d=%d", named, set))
	}}
}
