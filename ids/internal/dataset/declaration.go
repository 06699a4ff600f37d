// Package dataset holds the lists that rules look values up in: sets of strings, hashes or addresses, and the
// reputation of hosts. A look-up takes the same time however long the list is.
package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
)

// A Format is how a list is written.
type Format uint8

// The formats. The zero value is one value a line.
const (
	JSON Format = iota + 1
	JSONLines
)

var formats = map[string]Format{"csv": 0, "json": JSON, "ndjson": JSONLines}

// A Declaration says what a set is. A rule may leave any of it to another rule, or to the configuration.
type Declaration struct {
	Name   string
	Type   Type
	Scored bool // each value has a score

	Load, Save, State string // State is loaded and saved, under the folder for state
	Memcap            uint64

	Format             Format
	ValueKey, ArrayKey string // paths, with dots between their keys
	RemoveKey          bool
}

// ErrUnknownOption is wrapped by Take.
var ErrUnknownOption = errors.New("is not an option of a dataset")

// Take sets one option.
func (d *Declaration) Take(option, value string) (err error) {
	texts := map[string]*string{"load": &d.Load, "save": &d.Save, "state": &d.State, "value_key": &d.ValueKey, "array_key": &d.ArrayKey}
	isValid := value != ""
	switch option {
	case "type":
		d.Type, isValid = types[strings.ToLower(value)]
	case "format":
		d.Format, isValid = formats[strings.ToLower(value)]
	case "memcap":
		d.Memcap = ParseMemcap(value)
	case "hashsize": // the table grows by itself
	case "remove_key":
		d.RemoveKey, isValid = true, value == ""
	default:
		if texts[option] == nil {
			return fmt.Errorf("%q %w", option, ErrUnknownOption)
		}
		*texts[option] = value
	}
	if !isValid {
		return fmt.Errorf("the %s of a dataset cannot be %q", option, value)
	}
	return nil
}

// ParseMemcap reads sizes in powers of two. As in Suricata, what is no size is no cap, and gives 0.
func ParseMemcap(text string) uint64 {
	size, _ := humanize.ParseBytes(strings.NewReplacer("kb", "kib", "mb", "mib", "gb", "gib").Replace(strings.ToLower(text)))
	return size
}

// File returns the name under which the set is saved, or "".
func (d *Declaration) File() string { return cmp.Or(d.State, d.Save) }

// Check refuses options that exclude each other.
func (d *Declaration) Check() error {
	switch {
	case d.Name == "":
		return errors.New("the set needs a name")
	case d.State != "" && d.Load+d.Save != "":
		return errors.New("state is load and save in one, and does not combine with them")
	case d.File() != "" && (!filepath.IsLocal(d.File()) || filepath.Clean(d.File()) == "."):
		return fmt.Errorf("a set is saved only under the log folder, and %q is no file there", d.File())
	case d.Format != 0 && d.ValueKey == "":
		return errors.New("a list in JSON needs value_key, to say which field holds the value")
	}
	return nil
}

// Merge takes in what another mention of the set says, unless the two disagree.
func (d *Declaration) Merge(other *Declaration) error {
	merged := *d
	agrees := agree(&merged.Type, other.Type) && agree(&merged.Load, other.Load) && agree(&merged.Save, other.Save) &&
		agree(&merged.State, other.State) && agree(&merged.Format, other.Format) &&
		agree(&merged.ValueKey, other.ValueKey) && agree(&merged.ArrayKey, other.ArrayKey)
	if !agrees {
		return fmt.Errorf("the set %s is declared elsewhere with another type, file or format", d.Name)
	}
	merged.Scored = d.Scored || other.Scored
	merged.RemoveKey = d.RemoveKey || other.RemoveKey
	merged.Memcap = max(d.Memcap, other.Memcap)
	if err := merged.Check(); err != nil {
		return err
	}
	*d = merged
	return nil
}

func agree[T comparable](value *T, other T) bool {
	*value = cmp.Or(*value, other)
	return *value == cmp.Or(other, *value)
}
