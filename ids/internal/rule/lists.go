package rule

import (
	"errors"

	"github.com/pinspot/pinspot/ids/internal/dataset"
)

// Lists are the files that rules name. They are safe for concurrent use.
type Lists interface {
	// Read returns the text of the list that a rule of some file means by a name. Callers share it.
	Read(ruleFile, name string) ([]byte, error)

	// Reputation returns the scores of addresses that hold for the rules of a file.
	Reputation(ruleFile string) (*dataset.Reputation, error)
}

var errNoLists = errors.New("no list can be read here")

// readList returns the text of a list, unpacked and without a byte-order mark. It must not be changed.
func (p *parser) readList(name string) ([]byte, error) {
	if p.lists == nil {
		return nil, errNoLists
	}
	return p.lists.Read(p.File, unquoted(name))
}
