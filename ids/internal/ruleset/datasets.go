package ruleset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/ids/internal/dataset"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// A setsConfig is the datasets section of the configuration, with the lists that it names. Saved rules hold it.
type setsConfig struct {
	Options    map[string]map[string]string `json:"options,omitempty"` // by the name of the set
	Lists      map[string][]byte            `json:"lists,omitempty"`   // likewise
	Memcap     string                       `json:"memcap,omitempty"`
	IsReadOnly bool                         `json:"read_only,omitempty"`
}

// setDataset takes a key that starts with "datasets.".
func (c *config) setDataset(key, value string) {
	at := strings.LastIndexByte(key, '.')
	name, option := key[:max(at, 0)], key[at+1:]
	switch {
	case key == "defaults.memcap":
		c.sets.Memcap = value
	case key == "rules.allow-write":
		c.sets.IsReadOnly = whole(off).MatchString(strings.ToLower(value))
	case key == "rules.allow-absolute-filenames" && whole(on).MatchString(strings.ToLower(value)):
		c.notes = append(c.notes, "the setting datasets."+key+" is ignored: rules read from the folders that --lists names, and write under the log folder")
	case name == "" || name == "defaults" || name == "rules" || name == "limits":
	default:
		if c.sets.Options == nil {
			c.sets.Options, c.sets.Lists = map[string]map[string]string{}, map[string][]byte{}
		}
		if c.sets.Options[name] == nil {
			c.sets.Options[name] = map[string]string{}
		}
		c.sets.Options[name][option] = value
	}
}

// readSets reads the lists of the configuration, which is the user's own and may name any file. Its state is saved
// under the log folder all the same, and a file elsewhere is only what the set first starts as.
func (c *config) readSets(lists *shelf) error {
	for _, name := range slices.Sorted(maps.Keys(c.sets.Options)) {
		options := c.sets.Options[name]
		if file := cmp.Or(options["load"], options["state"]); file != "" {
			list, err := c.readList(lists, file)
			if err != nil && (options["load"] != "" || !errors.Is(err, fs.ErrNotExist)) {
				return fmt.Errorf("the set %s: %w", name, err)
			}
			c.sets.Lists[name] = list
		}
		for _, option := range []string{"state", "save"} {
			if file := options[option]; file != "" && !filepath.IsLocal(file) {
				options[option] = filepath.Base(file)
			}
		}
	}
	return nil
}

func (c *config) readList(lists *shelf, name string) ([]byte, error) {
	file, err := os.Open(cmp.Or(c.nearby(name), c.resolve(name)))
	if err != nil {
		return nil, err
	}
	list, err := lists.text(file)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return list, nil
}

// A draftSet is what the configuration and the rules have said of a set so far.
type draftSet struct {
	dataset.Declaration
	list    []byte
	changes bool

	set    *dataset.Set
	damage error
}

type draftSets map[string]*draftSet

func (c *setsConfig) drafts() (draftSets, error) {
	drafts := draftSets{}
	for _, name := range slices.Sorted(maps.Keys(c.Options)) {
		d := &draftSet{Declaration: dataset.Declaration{Name: name}, list: c.Lists[name]}
		var err error
		for _, option := range slices.Sorted(maps.Keys(c.Options[name])) {
			err = cmp.Or(err, d.Take(option, c.Options[name][option]))
		}
		if err := cmp.Or(err, d.Check()); err != nil {
			return nil, fmt.Errorf("the set %s of the configuration: %w", name, err)
		}
		drafts[name] = d
	}
	return drafts, nil
}

// linkSets gives each dataset keyword its set, which any rule may have declared.
func (s *Set) linkSets() error {
	drafts, err := s.sources.sets.drafts()
	if err != nil {
		return err
	}
	s.refuseUses(func(use *rule.SetUse) error {
		if use.File() != "" && s.sources.sets.IsReadOnly {
			return errors.New("datasets.rules.allow-write forbids rules to save a set")
		}
		return drafts.declare(use)
	})
	s.refuseUses(func(use *rule.SetUse) error { return s.link(use, drafts[use.Name]) })
	return nil
}

func (s *Set) refuseUses(check func(*rule.SetUse) error) {
	s.refuse(func(r *rule.Rule) *rule.Fault {
		for _, use := range r.Sets {
			if err := check(use); err != nil {
				return r.FaultAt(use.Option, err.Error())
			}
		}
		return nil
	})
}

func (drafts draftSets) declare(use *rule.SetUse) error {
	d := cmp.Or(drafts[use.Name], &draftSet{Declaration: dataset.Declaration{Name: use.Name}})
	drafts[use.Name] = d
	if use.Load != "" && d.Load != "" && !bytes.Equal(use.List, d.list) {
		return fmt.Errorf("the set %s is loaded from another list elsewhere", use.Name)
	}
	for _, other := range drafts {
		if other != d && use.File() != "" && filepath.Clean(other.File()) == filepath.Clean(use.File()) {
			return fmt.Errorf("another set is saved as %s", use.File())
		}
	}
	merged := *d
	if err := merged.Merge(&use.Declaration); err != nil {
		return err
	}
	merged.changes = d.changes || use.Changes()
	if merged.isChanging() && (merged.Format != 0 || merged.Scored) {
		return fmt.Errorf("the set %s has scores or JSON, and such a set cannot be changed or saved", use.Name)
	}
	if merged.Format != 0 && merged.Scored {
		return fmt.Errorf("the set %s is JSON, which has no scores", use.Name)
	}
	if use.Load != "" {
		merged.list = use.List
	}
	*d = merged
	return nil
}

func (d *draftSet) isChanging() bool { return d.changes || d.File() != "" }

func (s *Set) link(use *rule.SetUse, d *draftSet) error {
	switch {
	case d.Type == 0:
		return fmt.Errorf("the set %s needs a type: string, md5, sha256, ipv4 or ip", use.Name)
	case use.Subdomains && d.Type != dataset.String:
		return errors.New("match subdomain is for a set of type string")
	case d.set == nil:
		d.Memcap = cmp.Or(d.Memcap, dataset.ParseMemcap(s.sources.sets.Memcap))
		d.set, d.damage = dataset.Load(d.Declaration, d.list)
		d.set.Changes = d.isChanging()
		if d.damage != nil {
			s.Notes = append(s.Notes, fmt.Sprintf("%s: %v; the set %s goes without", cmp.Or(d.Load, d.State), d.damage, d.Name))
		}
	}
	if d.damage != nil && use.Operator == rule.IsNotSet {
		return fmt.Errorf("%w: %w", rule.ErrDamagedList, d.damage)
	}
	use.Set, use.List = d.set, nil
	return nil
}
