package dataset

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/internal/textfile"
)

// Subfolder is where sets are saved, within the folder for state, so that no rule can name a log.
const Subfolder = "datasets"

// The memory of a set that rules change.
const (
	usualMemcap   = 32 << 20
	largestMemcap = 1 << 30
	entrySize     = 64 // besides its key
)

// A Store holds the sets that rules change, for one run and on one goroutine.
type Store struct {
	folder string // for state; empty if there is none
	hits   *limit.Hits
	sets   map[identity]*Changing
}

// An identity stays the same across a reload.
type identity struct {
	name string
	kind Type
}

// NewStore returns one without sets.
func NewStore(folder string, hits *limit.Hits) *Store {
	return &Store{folder: folder, hits: hits, sets: map[identity]*Changing{}}
}

// A Changing is a set as rules have left it.
type Changing struct {
	kind         Type
	file         string
	added        map[string]uint64 // when each key was
	clock        uint64
	size, memcap int
	hits         *limit.Hits
}

// Of returns a set that has been opened.
func (s *Store) Of(set *Set) *Changing { return s.sets[identity{set.Name, set.Type}] }

// Open starts a set from its list, or from what an earlier run saved. One that is open stays as it is.
func (s *Store) Open(set *Set) error {
	c := s.Of(set)
	isNew := c == nil
	if isNew {
		c = &Changing{kind: set.Type, added: map[string]uint64{}, hits: s.hits}
		s.sets[identity{set.Name, set.Type}] = c
		start, err := s.saved(set)
		if err != nil {
			return fmt.Errorf("the state of the set %s: %w", set.Name, err) // and without a file, it is not saved over
		}
		c.fill(start)
	}
	const roomToGrow = 2
	c.file = set.File()
	c.memcap = max(int(min(cmp.Or(set.Memcap, usualMemcap), largestMemcap)), roomToGrow*set.size())
	return nil
}

func (s *Set) size() (size int) {
	for key := range s.entries {
		size += entrySize + len(key)
	}
	return size
}

// saved returns the state of a set, or the set itself if it has none.
func (s *Store) saved(set *Set) (*Set, error) {
	if set.State == "" || s.folder == "" {
		return set, nil
	}
	path := filepath.Join(Subfolder, set.State)
	root, err := os.OpenRoot(s.folder)
	var list []byte
	if err == nil {
		list, err = root.ReadFile(path)
		err = cmp.Or(err, root.Close())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return set, nil
	}
	if err == nil {
		list, err = textfile.Decode(list)
	}
	if err == nil {
		set, err = Load(set.Declaration, list)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(s.folder, path), err)
	}
	return set, nil
}

func (c *Changing) fill(from *Set) {
	for key, place := range from.entries {
		c.added[key] = uint64(place)
		c.clock = max(c.clock, uint64(place))
	}
	c.size = from.size()
}

// Has is like [Set.Find].
func (c *Changing) Has(value []byte, subdomains bool) bool {
	for key := range c.kind.keys(value, subdomains) {
		if _, ok := c.added[string(key)]; ok {
			return true
		}
	}
	return false
}

// Add reports whether a value is new.
func (c *Changing) Add(value []byte) bool {
	key := c.kind.key(value)
	if key == nil || c.Has(key, false) {
		return false
	}
	c.clock++
	c.added[string(key)] = c.clock
	c.size += entrySize + len(key)
	if c.size > c.memcap {
		c.shed()
	}
	return true
}

// Remove reports whether a value was there.
func (c *Changing) Remove(value []byte) bool {
	key := c.kind.key(value)
	if !c.Has(key, false) {
		return false
	}
	delete(c.added, string(key))
	c.size -= entrySize + len(key)
	return true
}

// shed drops the oldest values, enough of them that it is seldom needed.
func (c *Changing) shed() {
	c.hits[limit.TrackedEntries]++
	for _, key := range c.oldestFirst() {
		if c.size <= c.memcap/2 {
			break
		}
		c.Remove([]byte(key))
	}
}

func (c *Changing) oldestFirst() []string {
	type aged struct {
		key   string
		added uint64
	}
	list := make([]aged, 0, len(c.added))
	for key, added := range c.added {
		list = append(list, aged{key, added})
	}
	slices.SortFunc(list, func(a, b aged) int { return cmp.Compare(a.added, b.added) })
	keys := make([]string, len(list))
	for i := range list {
		keys[i] = list[i].key
	}
	return keys
}

// Save writes the sets that have a file, if there is a folder.
func (s *Store) Save() (err error) {
	byName := func(a, b identity) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind)) }
	for _, id := range slices.SortedFunc(maps.Keys(s.sets), byName) {
		if c := s.sets[id]; c.file != "" && s.folder != "" {
			if failure := c.save(s.folder); failure != nil {
				err = errors.Join(err, fmt.Errorf("cannot save the set %s: %w", id.name, failure))
			}
		}
	}
	return err
}

// save replaces the file at once, so that a crash leaves the old one.
func (c *Changing) save(folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is written through it
	path := filepath.Join(Subfolder, c.file)
	if err := root.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	temporary := filepath.Join(Subfolder, "."+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	for _, key := range c.oldestFirst() {
		_, _ = out.Write(append(c.kind.appendText(out.AvailableBuffer(), []byte(key)), '\n')) // Flush has the error
	}
	err = errors.Join(out.Flush(), file.Sync(), file.Close())
	if err == nil {
		err = root.Rename(temporary, path)
	}
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	return nil
}
