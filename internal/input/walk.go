package input

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
)

// Links says which symbolic links in directories a walk follows.
type Links int

// A link that is followed and leads nowhere is an error, and so is a loop.
const (
	NoLinks Links = iota
	LinksToFiles
	AllLinks
)

// Options narrow or widen a walk. None applies to a path that was given.
type Options struct {
	Links  Links
	Globs  *Globs // may be nil
	Levels int    // how many to list, of which the given paths are the first; 0 is all
	Filter Filter // may be nil

	// CommandLine takes "-" for standard input, and no path at all for the working directory.
	CommandLine bool
}

// A Filter returns the cause to pass over a file of that name, or nil to take it.
type Filter func(name string) (cause error)

func (f Filter) check(name string) error {
	if f == nil {
		return nil
	}
	return f(name)
}

func (o Options) given(path string) File {
	return File{Name: path, Given: true, IsStdin: o.CommandLine && path == Stdin}
}

var errLoop = errors.New("symbolic link leads to a directory that contains it")

// Files yields the given paths, each directory replaced by all that is beneath it, depth first and in
// order of name. A given path may be a link, a pipe or a device; of the rest, only regular files come
// without an error. The walk goes on after one.
func Files(paths []string, options Options) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		w := walker{Options: options, yield: yield}
		if len(paths) == 0 && options.CommandLine {
			w.directory(".", "", 1)
		}
		for _, path := range paths {
			if !w.root(options.given(path)) {
				return
			}
		}
	}
}

// The methods of walker that yield return false once the caller has had enough.
type walker struct {
	Options
	yield     func(File, error) bool
	ancestors []fs.FileInfo // kept only when links to directories are followed
}

func (w *walker) root(file File) bool {
	if file.IsStdin {
		return w.yield(file, nil)
	}
	info, err := os.Stat(file.Name)
	if err != nil || !info.IsDir() {
		return w.yield(file, err)
	}
	return w.directory(file.Name, strings.TrimSuffix(file.Name, "/")+"/", 1)
}

func (w *walker) directory(path, prefix string, level int) bool {
	if w.Levels > 0 && level >= w.Levels {
		return w.passOver(path, ErrTooDeep)
	}
	if w.Links == AllLinks {
		if err := w.enter(path, level); err != nil {
			return w.yield(File{Name: path}, err)
		}
	}
	entries, err := os.ReadDir(path)
	if err != nil && !w.yield(File{Name: path}, err) {
		return false
	}
	for _, entry := range entries {
		if !w.entry(prefix+entry.Name(), entry.Type(), level) {
			return false
		}
	}
	return true
}

// enter fails if a directory is one of those that lead to it.
func (w *walker) enter(path string, level int) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	w.ancestors = w.ancestors[:level-1]
	if slices.ContainsFunc(w.ancestors, func(ancestor fs.FileInfo) bool { return os.SameFile(ancestor, info) }) {
		return errLoop
	}
	w.ancestors = append(w.ancestors, info)
	return nil
}

func (w *walker) entry(path string, kind fs.FileMode, level int) bool {
	switch {
	case kind == fs.ModeSymlink:
		return w.link(path, level)
	case !kind.IsDir():
		return w.file(path, kind, nil)
	case !w.Globs.Allow(path, true):
		return w.passOver(path, ErrExcluded)
	}
	return w.directory(path, path+"/", level+1)
}

func (w *walker) link(path string, level int) bool {
	if w.Links == NoLinks {
		if !w.Globs.Allow(path, true) { // it may lead to a directory
			return w.passOver(path, ErrExcluded)
		}
		return w.passOver(path, ErrLink)
	}
	target, err := os.Stat(path)
	switch {
	case err != nil:
		return w.file(path, fs.ModeSymlink, err)
	case target.IsDir() && w.Links == LinksToFiles:
		return w.passOver(path, ErrDirectoryLink)
	}
	return w.entry(path, target.Mode().Type(), level)
}

// file takes anything but a directory. That it cannot be read is an error only if it is wanted.
func (w *walker) file(path string, kind fs.FileMode, err error) bool {
	unwanted := w.Filter.check(path)
	switch {
	case !w.Globs.Allow(path, false):
		return w.passOver(path, ErrExcluded)
	case unwanted != nil:
		return w.passOver(path, unwanted)
	case err == nil && !kind.IsRegular():
		return w.passOver(path, causeOf(kind))
	case err == nil && path == Stdin:
		path = "./" + path
	}
	return w.yield(File{Name: path}, err)
}

func (w *walker) passOver(path string, cause error) bool {
	return w.yield(File{Name: path}, &Omission{path, cause})
}
