// Package storage reads and writes objects in directories and in S3. A location is a path, or
// s3://bucket/key.
//
// Errors do not repeat the location. Those that another try cannot mend are told by IsLasting.
package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/pinspot/pinspot/internal/input"
)

// Options say how to reach S3, beyond AWS's environment variables and files.
type Options struct {
	InstanceCredentials bool // ask the metadata service of the instance or the container
	Anonymous           bool // sign no request
}

// Storage is safe for concurrent use. It looks at the settings for S3 only once it needs them.
type Storage struct {
	options Options

	mu sync.Mutex
	s3 *s3
}

// Object is an entry of a listing.
type Object struct {
	Location string
	Size     int64
	Version  string // changes when the object is replaced
	Inode    uint64 // of a file, as this host sees it
	Changed  int64  // a file's ctime, in nanoseconds
	Err      error  // why this entry, or all beneath it, cannot be listed

	PassedOver error // why it is not to be read, as for an input.Omission
}

// A medium is a file system or S3. Its methods are described at those of Storage.
type medium interface {
	list(ctx context.Context, root string) iter.Seq2[Object, error]
	open(ctx context.Context, object Object) (io.ReadCloser, error)
	openRange(ctx context.Context, object Object, from, to int64) (io.ReadCloser, error)
	put(ctx context.Context, location string, content *io.SectionReader, replace bool) error
}

var (
	// ErrChanged is the error of an object that is not as it was listed.
	ErrChanged = errors.New("changed during the hunt")
	// ErrEmpty is the error of Check for a root that can be listed.
	ErrEmpty = errors.New("no files are there")
)

// checkTimeout is how long Check waits for a server that says nothing.
const checkTimeout = 8 * time.Second

// New touches no storage.
func New(options Options) *Storage { return &Storage{options: options} }

// IsS3 reports whether a location is in S3.
func IsS3(location string) bool { return strings.HasPrefix(location, s3Scheme) }

var lastingErrors = []error{
	fs.ErrNotExist, fs.ErrPermission, ErrChanged, syscall.EISDIR, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG,
}

// IsLasting reports whether an error lies with the object, and not with the way to it.
func IsLasting(err error) bool {
	for _, lasting := range lastingErrors {
		if errors.Is(err, lasting) {
			return true
		}
	}
	return false
}

func (s *Storage) mediumOf(location string) (medium, error) {
	if !IsS3(location) {
		return fileSystem{}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.s3 == nil { // a failure is not kept, so a worker outlasts a spell without credentials
		connected, err := newS3(s.options)
		if err != nil {
			return nil, errors.New(err.Error()) // a file of settings that is missing is no missing object
		}
		s.s3 = connected
	}
	return s.s3, nil
}

// List yields root if it is an object, or else the objects beneath it, in an order that depends on
// their names alone. It follows no link beneath root, and leaves the files there to DescribePath, so
// that a caller can ask for many at once. An error ends the listing.
func (s *Storage) List(ctx context.Context, root string) iter.Seq2[Object, error] {
	m, err := s.mediumOf(root)
	if err != nil {
		return func(yield func(Object, error) bool) { yield(Object{}, err) }
	}
	return m.list(ctx, root)
}

// Check tells whether root can be listed and holds anything. A share that is not mounted looks like
// an empty directory, and a mistyped prefix like an empty one. The error names root.
func (s *Storage) Check(ctx context.Context, root string) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	for object, err := range s.List(ctx, root) {
		if err != nil {
			return fmt.Errorf("%s: %w", root, err)
		}
		if object.PassedOver == nil || errors.Is(object.PassedOver, input.ErrLink) {
			return nil
		}
	}
	return fmt.Errorf("%s: %w", root, ErrEmpty)
}

// Open reads a whole object. On S3 it fails if that no longer has its Version, or for want of one its Size.
func (s *Storage) Open(ctx context.Context, object Object) (io.ReadCloser, error) {
	m, err := s.mediumOf(object.Location)
	if err != nil {
		return nil, err
	}
	return m.open(ctx, object)
}

// OpenRange is Open for the bytes from one offset up to another.
func (s *Storage) OpenRange(ctx context.Context, object Object, from, to int64) (io.ReadCloser, error) {
	m, err := s.mediumOf(object.Location)
	if err != nil {
		return nil, err
	}
	return m.openRange(ctx, object, from, to)
}

// ReadRange returns all that OpenRange reads.
func (s *Storage) ReadRange(ctx context.Context, object Object, from, to int64) ([]byte, error) {
	r, err := s.OpenRange(ctx, object, from, to)
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // only read
	return io.ReadAll(r)
}

// An Opener is a call of Open that is yet to be made.
type Opener func() (io.ReadCloser, error)

// PreloadLimit is the size of the largest object that Preload holds.
const PreloadLimit = 1 << 20

// Preload reads a small object now, for a caller who will want it soon. A larger one is left to the
// Opener, so nothing is held open meanwhile.
func (s *Storage) Preload(ctx context.Context, location string) Opener {
	open := func() (io.ReadCloser, error) { return s.Open(ctx, Object{Location: location}) }
	r, err := open()
	if err != nil {
		return func() (io.ReadCloser, error) { return nil, err }
	}
	defer r.Close() //nolint:errcheck // only read
	content, err := io.ReadAll(io.LimitReader(r, PreloadLimit+1))
	if err != nil || len(content) > PreloadLimit {
		return open
	}
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
}

// Put writes an object atomically and durably: readers find all of it, or what was there before.
func (s *Storage) Put(ctx context.Context, location string, content *io.SectionReader) error {
	return s.put(ctx, location, content, true)
}

// PutNew is Put, but fails with fs.ErrExist if the object exists.
func (s *Storage) PutNew(ctx context.Context, location string, content *io.SectionReader) error {
	return s.put(ctx, location, content, false)
}

func (s *Storage) put(ctx context.Context, location string, content *io.SectionReader, replace bool) error {
	m, err := s.mediumOf(location)
	if err != nil {
		return err
	}
	return m.put(ctx, location, content, replace)
}
