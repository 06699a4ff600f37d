package ruleset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/textfile"
)

// A shelf finds the lists that rules name, and keeps those that were read. Rules come from strangers, so they
// reach only the folder or the archive of their own file, and the folders that the user has named.
type shelf struct {
	folders []string
	homes   map[string]home // by the name of a rule file; one from memory has none

	mutex  sync.Mutex
	lists  map[listKey][]byte
	faults map[listKey]error
	found  map[string]bool // the paths and the members that have been read
	size   int64
}

// A home is where a rule file lay.
type home struct {
	archiveName string
	archive     []byte // nil for a folder
}

// A listKey is a name as the rules of one folder mean it.
type listKey struct{ folder, name string }

func newShelf(folders []string, homes map[string]home) *shelf {
	return &shelf{folders: folders, homes: homes, lists: map[listKey][]byte{}, faults: map[listKey]error{}, found: map[string]bool{}}
}

// Read returns the text of the list that the rules of a file mean by a name.
func (s *shelf) Read(ruleFile, name string) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	key := listKey{filepath.Dir(ruleFile), name}
	if list, isKept := s.lists[key]; isKept || s.faults[key] != nil {
		return list, s.faults[key]
	}
	list, err := s.find(ruleFile, name)
	if err != nil {
		s.faults[key] = err
		return nil, err
	}
	s.lists[key] = list
	return list, nil
}

var (
	errNoList  = errors.New("is neither beside the rules nor in a folder that --lists names")
	errOutside = errors.New("lies outside the folder of the rules: name its folder with --lists")
)

func (s *shelf) find(ruleFile, name string) (list []byte, err error) {
	folders := s.folders
	home, hasHome := s.homes[ruleFile]
	err = errNoList
	switch {
	case home.archive != nil:
		list, err = s.fromArchive(home, filepath.Join(filepath.Dir(ruleFile), name))
	case hasHome:
		folders = slices.Concat([]string{filepath.Dir(ruleFile)}, folders)
	}
	if errors.Is(err, errNoList) {
		list, err = s.fromFolders(folders, name)
	}
	if err != nil {
		return nil, fmt.Errorf("the list %q %w", name, err)
	}
	return list, nil
}

func (s *shelf) fromArchive(home home, wanted string) ([]byte, error) {
	for member, err := range input.Members(home.archiveName, home.archive, nil) {
		if err != nil || filepath.Clean(member.Name) != wanted {
			continue
		}
		content, err := member.Open()
		if err != nil {
			return nil, unreadable(err)
		}
		s.found[member.Name] = true
		return s.text(content)
	}
	return nil, errNoList
}

// fromFolders counts a name from each folder in turn. It may lead into any of them.
func (s *shelf) fromFolders(folders []string, name string) ([]byte, error) {
	failure := errNoList
	for _, from := range folders {
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(from, name)
		}
		switch file, err := openWithin(folders, path); {
		case err == nil:
			s.found[path] = true
			return s.text(file)
		case errors.Is(err, errOutside):
			failure = err
		case !errors.Is(err, fs.ErrNotExist):
			return nil, unreadable(err)
		}
	}
	return nil, failure
}

// openWithin opens a path that, with its links followed, lies in one of the folders.
func openWithin(folders []string, path string) (*os.File, error) {
	for _, folder := range folders {
		inner, err := filepath.Rel(resolved(folder), resolved(path))
		if err == nil && filepath.IsLocal(inner) {
			return openRegular(folder, inner)
		}
	}
	return nil, errOutside
}

// resolved follows the links of as much of a path as exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path) // without a working directory it is empty, and so in no folder
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); path != "" && parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// openRegular stays within the folder even if a link has changed meanwhile. A pipe would block for ever.
func openRegular(folder, name string) (*os.File, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // it was only read
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return root.Open(name)
}

func unreadable(err error) error { return fmt.Errorf("cannot be read: %w", err) }

// text reads and closes a list.
func (s *shelf) text(content io.ReadCloser) ([]byte, error) {
	defer content.Close() //nolint:errcheck // it was only read
	plain, err := input.Decompress(content)
	if err != nil {
		return nil, unreadable(err)
	}
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(plain), maxText-s.size+1))
	s.size += int64(len(data))
	err = errors.Join(err, plain.Close())
	switch {
	case s.size > maxText:
		return nil, unreadable(fmt.Errorf("the lists have more than %d MiB of text", maxText>>20))
	case err != nil:
		return nil, unreadable(err)
	case bytes.IndexByte(data, 0) >= 0:
		return nil, unreadable(errors.New("it is binary, or UTF-16 without a byte-order mark"))
	case bytes.IndexByte(data, '\n') < 0:
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), nil
	}
	return data, nil
}

// wasRead reports whether an entry that is no rule file has served as a list.
func (s *shelf) wasRead(omission input.Omission) bool {
	return s.found[omission.Name] || s.found[filepath.Clean(omission.Name)]
}

func (s *shelf) keys() []listKey {
	return slices.SortedFunc(maps.Keys(s.lists), func(a, b listKey) int {
		return cmp.Or(strings.Compare(a.folder, b.folder), strings.Compare(a.name, b.name))
	})
}

// checkFolders refuses a slip at once, which would otherwise show only as lists that are missing.
func checkFolders(folders []string) error {
	for _, folder := range folders {
		info, err := os.Stat(folder)
		if err != nil {
			return fmt.Errorf("a folder of lists: %w", err)
		}
		if !info.IsDir() {
			return fmt.Errorf("%s is no folder: name the one that holds the list", folder)
		}
	}
	return nil
}
