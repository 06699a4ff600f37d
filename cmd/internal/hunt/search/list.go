package search

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/hunt/archive"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/internal/input"
)

// list yields the files that are yet to be planned. Those on disk have only their paths.
func (p *planner) list(ctx context.Context, yield func(folder.File) bool) error {
	globs, err := CompileGlobs(p.folder.Globs)
	if err != nil {
		return err
	}
	own := filepath.Clean(p.folder.Location) + "/"
	for _, given := range p.folder.Archives {
		root := p.folder.Locate(given)
		for entry, err := range p.archives.List(ctx, root) {
			if err != nil {
				return fmt.Errorf("%s: %w", given, err)
			}
			p.Position.files.Add(1)
			path := entry.Location[len(root)-len(given):]
			if cause := causeToPassOver(globs, own, root, entry); cause != nil {
				p.passedOver.Add(path, cause)
				continue
			}
			file := archive.FileOf(folder.Path(path), entry.Object)
			if !p.planned.take(file.Path) && !yield(file) {
				return nil
			}
		}
	}
	return nil
}

var errOwnFolder = errors.New("in the hunt's own folder")

// causeToPassOver returns nil for an entry that is to be searched.
func causeToPassOver(globs *input.Globs, ownFolder, root string, entry archive.Entry) error {
	switch {
	case strings.HasPrefix(filepath.Clean(entry.Location), ownFolder): // where the patterns would find themselves
		return errOwnFolder
	case !allows(globs, root, entry):
		return input.ErrExcluded
	}
	return entry.PassedOver
}

// CompileGlobs fails on a malformed glob.
func CompileGlobs(globs []folder.Glob) (*input.Globs, error) {
	compiled := new(input.Globs)
	for _, glob := range globs {
		if err := compiled.Add(glob.Pattern, glob.IgnoreCase); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

// allows applies globs as a walk from root would.
func allows(globs *input.Globs, root string, entry archive.Entry) bool {
	if entry.Location == root {
		return true
	}
	path, beneath := strings.CutPrefix(entry.Location, strings.TrimSuffix(root, "/")+"/")
	if !beneath { // root is the start of names
		path = entry.Location[strings.LastIndexByte(root, '/')+1:]
	}
	for i := range len(path) {
		if path[i] == '/' && !globs.Allow(path[:i], true) {
			return false
		}
	}
	return globs.Allow(path, !entry.IsFile)
}
