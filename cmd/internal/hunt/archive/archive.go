// Package archive reads the files that a hunt searches, while others may be writing there. A file is
// read as it was listed, or else fails, and no link is followed out of the hunt's archives.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// Set is the archives of a hunt, as this host finds them. It is safe for concurrent use.
type Set struct {
	hunt    *folder.Folder
	roots   map[string]root // by their locations, without a final slash
	real    map[string]root // by their real paths, likewise
	summing atomic.Int64    // bytes that were worth a checksum in full
}

// root is an archive on disk.
type root struct {
	location string
	real     string
	anchor   folder.Anchor
}

// isFamiliar reports whether this host sees the directory that was listed, under the same inode number.
// Then the share is mounted, and the numbers of its files can be compared too.
func (r root) isFamiliar() bool {
	return r.anchor.Inode != 0 && inodeOf(string(r.anchor.Directory)) == r.anchor.Inode
}

// Anchors returns where the archives of a hunt lie now.
func Anchors(hunt *folder.Folder) ([]folder.Anchor, error) {
	anchors := make([]folder.Anchor, len(hunt.Archives))
	for i, archive := range hunt.Archives {
		if storage.IsS3(string(archive)) {
			continue
		}
		anchor, err := anchorOf(hunt.Locate(archive))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", hunt.Locate(archive), storage.Bare(err))
		}
		anchors[i] = anchor
	}
	return anchors, nil
}

func anchorOf(location string) (folder.Anchor, error) {
	directory, err := filepath.EvalSymlinks(location)
	if err != nil {
		return folder.Anchor{}, err
	}
	info, err := os.Stat(directory)
	if err != nil {
		return folder.Anchor{}, err
	}
	var name string
	if !info.IsDir() {
		directory, name = filepath.Split(directory)
	}
	return folder.Anchor{Directory: folder.Path(directory), Name: folder.Path(name), Inode: inodeOf(directory)}, nil
}

// inodeOf returns 0 if it cannot tell.
func inodeOf(path string) uint64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Sys().(*syscall.Stat_t).Ino
}

// New ties each archive to its anchor. Without anchors, it takes the archives where they lie now.
func New(hunt *folder.Folder, anchors []folder.Anchor) *Set {
	s := &Set{hunt: hunt, roots: map[string]root{}, real: map[string]root{}}
	for i, archive := range hunt.Archives {
		if storage.IsS3(string(archive)) {
			continue
		}
		r := root{location: hunt.Locate(archive)}
		here, err := anchorOf(r.location)
		switch {
		case anchors == nil && err != nil:
			r.anchor.Directory = folder.Path(r.location) // opening a file will tell why
		case anchors == nil:
			r.anchor = here
		case here.Inode == anchors[i].Inode && here.Name == anchors[i].Name:
			r.anchor = here // hosts may reach one directory by different links
		default:
			r.anchor = anchors[i]
		}
		r.real = filepath.Join(string(r.anchor.Directory), string(r.anchor.Name))
		s.roots[strings.TrimSuffix(r.location, "/")] = r
		s.real[strings.TrimSuffix(r.real, "/")] = r
	}
	return s
}

// innermost finds the last of roots on the way to path, and returns the rest of the way.
func innermost(roots map[string]root, path string) (r root, rest string, found bool) {
	for end := len(path); end >= 0; end = strings.LastIndexByte(path[:end], '/') {
		if r, found := roots[path[:end]]; found {
			return r, path[end:], true
		}
	}
	return root{}, "", false
}

// refusal is a reason not to read a file, which no other attempt would mend.
type refusal string

func (r refusal) Error() string { return string(r) }
func (r refusal) Unwrap() error { return fs.ErrPermission }

const (
	errOutside  refusal = "not in an archive of the hunt"
	errLinksOut refusal = "a link out of the archive, which no worker follows: name its target as another archive"
)

// A target is where a file lies, by a path that should have no links.
type target struct {
	path string
	root root
	// isElsewhere is for a scan hunt with -L, whose archives take in what their links led to when
	// they were listed. It may be read only if it is still that very file.
	isElsewhere bool
}

// anchored returns the way to a location from the anchor of its archive.
func (s *Set) anchored(location string) (path string, r root, err error) {
	r, rest, found := innermost(s.roots, location)
	if !found || rest != "" && !filepath.IsLocal("."+rest) {
		return "", root{}, errOutside
	}
	return filepath.Join(r.real, rest), r, nil
}

func (s *Set) resolve(location string) (target, error) {
	path, r, err := s.anchored(location)
	if err != nil || !s.hunt.Follow {
		return target{path: path, root: r}, err
	}
	return s.resolveLinks(path)
}

func (s *Set) resolveLinks(path string) (target, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return target{}, storage.Bare(err)
	}
	r, _, found := innermost(s.real, path)
	if !found && s.hunt.Kind != folder.Scan {
		return target{}, errLinksOut
	}
	return target{path: path, root: r, isElsewhere: !found}, nil
}

// CheckReach tells whether this host can reach the archives of some files at all. If not, those files
// are not to blame for being unreadable.
func (s *Set) CheckReach(ctx context.Context, files []folder.Path) error {
	for _, archive := range s.hunt.Archives {
		if !holdsAny(archive, files) {
			continue
		}
		location := s.hunt.Locate(archive)
		err := s.hunt.Storage.Check(ctx, location)
		if err != nil && !s.hasLostItsFiles(location, err) {
			return err
		}
	}
	return nil
}

func holdsAny(archive folder.Path, files []folder.Path) bool {
	return slices.ContainsFunc(files, func(file folder.Path) bool { return strings.HasPrefix(string(file), string(archive)) })
}

// hasLostItsFiles tells an archive that was emptied from a share that is not mounted.
func (s *Set) hasLostItsFiles(location string, err error) bool {
	if storage.IsS3(location) {
		return errors.Is(err, storage.ErrEmpty)
	}
	r := s.roots[strings.TrimSuffix(location, "/")]
	isGone := errors.Is(err, storage.ErrEmpty) || errors.Is(err, fs.ErrNotExist)
	return isGone && r.isFamiliar()
}
