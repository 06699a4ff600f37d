package rule

import "errors"

// Lists are the files that rules name. They are safe for concurrent use.
type Lists interface {
	// Read returns the text of the list that a rule of some file means by a name. Callers share it.
	Read(ruleFile, name string) ([]byte, error)
}

// readList returns the text of a list, unpacked and without a byte-order mark. It must not be changed.
func (p *parser) readList(name string) ([]byte, error) {
	if p.lists == nil {
		return nil, errors.New("no list can be read here")
	}
	return p.lists.Read(p.File, unquoted(name))
}
