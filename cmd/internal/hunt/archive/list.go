package archive

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
	"github.com/pinspot/pinspot/internal/input"
)

// Entry is what a listing meets.
type Entry struct {
	storage.Object
	IsFile bool // an entry that is not read may be a directory
}

var (
	errLoop      = errors.New("symbolic link leads to a directory that contains it")
	errIrregular = errors.New("link to a pipe, a device or a socket")
)

// List is storage's listing, with the links replaced by what they lead to if the hunt follows them. It
// lists an archive at its anchor, wherever its location may lead by now.
func (s *Set) List(ctx context.Context, location string) iter.Seq2[Entry, error] {
	r, isOnDisk := s.roots[strings.TrimSuffix(location, "/")]
	if !isOnDisk || r.real == location {
		return s.listAt(ctx, location)
	}
	return func(yield func(Entry, error) bool) {
		for entry, err := range s.listAt(ctx, r.real) {
			if entry.Location == r.real {
				entry.Location = location
			} else {
				entry.Location = strings.TrimSuffix(location, "/") + strings.TrimPrefix(entry.Location, strings.TrimSuffix(r.real, "/"))
			}
			if !yield(entry, err) {
				return
			}
		}
	}
}

func (s *Set) listAt(ctx context.Context, root string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for object, err := range s.hunt.Storage.List(ctx, root) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			if !s.follow(ctx, root, object, yield) {
				return
			}
		}
	}
}

// follow returns false once the listing has ended.
func (s *Set) follow(ctx context.Context, root string, object storage.Object, yield func(Entry, error) bool) bool {
	if !s.hunt.Follow || !errors.Is(object.PassedOver, input.ErrLink) {
		return yield(Entry{object, object.Err == nil && object.PassedOver == nil}, nil)
	}
	link := object.Location
	if barred, isBarred := s.bar(root, link); isBarred {
		return yield(barred, nil)
	}
	for target, err := range s.hunt.Storage.List(ctx, link) {
		if ctx.Err() != nil {
			yield(Entry{}, ctx.Err())
			return false
		}
		if err != nil {
			target = storage.Object{Location: link, Err: err}
		}
		if !s.follow(ctx, root, target, yield) {
			return false
		}
	}
	return true
}

// bar returns the entry that stands for a link which is not to be followed.
func (s *Set) bar(root, link string) (entry Entry, isBarred bool) {
	entry.Location = link
	target, err := os.Stat(link)
	switch {
	case err != nil:
		entry.Err = storage.Bare(err)
	case !target.IsDir() && !target.Mode().IsRegular():
		entry.PassedOver = errIrregular
	case target.IsDir() && leadsThrough(root, link, target):
		entry.Err = errLoop
	default:
		entry.IsFile = !target.IsDir()
		_, entry.Err = s.resolveLinks(link)
	}
	return entry, entry.Err != nil || entry.PassedOver != nil
}

// leadsThrough reports whether directory is on the way from root to path.
func leadsThrough(root, path string, directory fs.FileInfo) bool {
	for end := len(strings.TrimSuffix(root, "/")); end < len(path); end++ {
		if path[end] != '/' {
			continue
		}
		if info, err := os.Stat(path[:end+1]); err == nil && os.SameFile(info, directory) {
			return true
		}
	}
	return false
}
