// Package walk lists the files under a set of paths, in an order that depends on their names alone.
//
// Hidden and ignored files are listed like any others, since evidence hides there.
package walk

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Options narrow or widen a walk.
type Options struct {
	Globs  *Globs // may be nil
	Follow bool   // follow the symbolic links in directories
	Levels int    // how many to list, of which the given paths are the first; 0 is all
}

var errLoop = errors.New("symbolic link leads to a directory that contains it")

// Files yields the given paths, each directory replaced by the regular files beneath it, depth
// first. A given path is never filtered, and may be a link, a pipe or a device. With no paths it
// lists the working directory. What cannot be listed comes with an error, and the walk goes on.
func Files(paths []string, options Options) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		w := walker{Options: options, yield: yield}
		if len(paths) == 0 {
			w.directory(".", "", 1)
		}
		for _, path := range paths {
			if !w.root(path) {
				return
			}
		}
	}
}

// The methods of walker return false once the caller has had enough.
type walker struct {
	Options
	yield     func(string, error) bool
	ancestors []fs.FileInfo // kept only when links are followed
}

func (w *walker) root(path string) bool {
	if path == Stdin {
		return w.yield(path, nil)
	}
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return w.yield(path, err)
	}
	return w.directory(path, strings.TrimSuffix(path, "/")+"/", 1)
}

func (w *walker) directory(path, prefix string, depth int) bool {
	if w.Levels > 0 && depth >= w.Levels {
		return true
	}
	if w.Follow {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(w.ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
			err = errLoop
		}
		if err != nil {
			return w.yield(path, err)
		}
		w.ancestors = append(w.ancestors[:depth-1], info)
		defer func() { w.ancestors = w.ancestors[:depth-1] }()
	}
	entries, err := os.ReadDir(path)
	if err != nil && !w.yield(path, err) {
		return false
	}
	for _, entry := range entries {
		if !w.entry(prefix+entry.Name(), entry.Type(), depth) {
			return false
		}
	}
	return true
}

func (w *walker) entry(path string, kind fs.FileMode, depth int) bool {
	if w.Follow && kind == fs.ModeSymlink {
		info, err := os.Stat(path)
		if err != nil {
			return !w.Globs.Allow(path, false) || w.yield(path, err)
		}
		kind = info.Mode().Type()
	}
	switch {
	case !w.Globs.Allow(path, kind.IsDir()):
		return true
	case kind.IsDir():
		return w.directory(path, path+"/", depth+1)
	case kind.IsRegular() && path == Stdin:
		return w.yield("./"+path, nil)
	case kind.IsRegular():
		return w.yield(path, nil)
	}
	return true
}
