package ids

import (
	"io"

	"github.com/pinspot/pinspot/ids/internal/ruleset"
)

// Save writes the rules with their variables, classes, thresholds and lists, for a host that has none of
// their files. Every later release can read them.
func (r *Rules) Save(w io.Writer) error { return r.set.Save(w) }

// ReadRules compiles what [Rules.Save] wrote.
func ReadRules(r io.Reader) (*Rules, error) {
	set, err := ruleset.Restore(r)
	if err != nil {
		return nil, err
	}
	return compileRules(set)
}
