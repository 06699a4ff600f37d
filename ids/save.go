package ids

import (
	"fmt"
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

func (e *Engine) warnOfUnsavedSets(rules *Rules) {
	for _, set := range rules.program.ChangingSets {
		if set.File() != "" && e.engine.Options().StateFolder == "" {
			e.warn(fmt.Errorf("the dataset %s is not saved, since there is no log folder to write %s to", set.Name, set.File()))
		}
	}
}
