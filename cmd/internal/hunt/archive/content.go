package archive

import (
	"bytes"
	"context"
	"io"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// Content is an open file of an archive.
type Content struct {
	io.Reader // an *io.SectionReader, unless it is a download
	io.Closer
	// Verify tells, after the reading, whether all that was read was the file that was listed.
	Verify func() error
	// HasGrown says that a file on disk was larger than listed when it was opened.
	HasGrown bool
}

// FileOf returns an object as a plan has it.
func FileOf(path folder.Path, object storage.Object) folder.File {
	file := folder.File{Path: path, Size: object.Size, Version: object.Version, Inode: object.Inode, Changed: object.Changed}
	if object.Err != nil {
		file.Error = object.Err.Error()
	}
	return file
}

func (s *Set) objectOf(file folder.File) storage.Object {
	return storage.Object{Location: s.hunt.Locate(file.Path), Size: file.Size, Version: file.Version}
}

// Open opens a file from its start. One on disk is checked in the part that its shard has.
func (s *Set) Open(ctx context.Context, file folder.File, part folder.Range) (*Content, error) {
	if !storage.IsS3(string(file.Path)) {
		return s.openFile(file, part)
	}
	body, err := s.hunt.Storage.Open(ctx, s.objectOf(file))
	if err != nil {
		return nil, err
	}
	return &Content{Reader: body, Closer: body, Verify: func() error { return nil }}, nil // S3 gives one version
}

// Download opens a range of an object in S3.
func (s *Set) Download(ctx context.Context, file folder.File, from, to int64) (io.ReadCloser, error) {
	return s.hunt.Storage.OpenRange(ctx, s.objectOf(file), from, to)
}

// Head returns the first bytes of a file.
func (s *Set) Head(ctx context.Context, file folder.File, size int64) ([]byte, error) {
	size = min(size, file.Size)
	if storage.IsS3(string(file.Path)) {
		return s.hunt.Storage.ReadRange(ctx, s.objectOf(file), 0, size)
	}
	opened, err := s.openOnDisk(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close() //nolint:errcheck // only read
	return io.ReadAll(io.NewSectionReader(opened, 0, size))
}

// Preloaded is a file that is about to be searched.
type Preloaded struct {
	// Text is all of the file if IsVerified.
	Text       []byte
	IsVerified bool
	Open       Opener
}

// An Opener is a call of Open that is yet to be made.
type Opener func() (*Content, error)

// Preload reads a small file now, for a caller who will want all of it soon. A larger one is left to
// the Opener, so nothing is held open meanwhile.
func (s *Set) Preload(ctx context.Context, file folder.File) Opener {
	open := func() (*Content, error) { return s.Open(ctx, file, folder.Range{End: file.Size}) }
	if file.Size > storage.PreloadLimit {
		return open
	}
	content, err := open()
	if err != nil {
		return func() (*Content, error) { return nil, err }
	}
	defer content.Close() //nolint:errcheck // only read
	buffer := bytes.NewBuffer(make([]byte, 0, file.Size+bytes.MinRead))
	size, err := buffer.ReadFrom(io.LimitReader(content, storage.PreloadLimit+1))
	if err != nil || size > storage.PreloadLimit {
		return open
	}
	return held(buffer.Bytes(), content.Verify())
}

// held opens a file that has been read and verified.
func held(content []byte, verdict error) Opener {
	return func() (*Content, error) {
		reader := io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
		return &Content{Reader: reader, Closer: io.NopCloser(nil), Verify: func() error { return verdict }}, nil
	}
}
