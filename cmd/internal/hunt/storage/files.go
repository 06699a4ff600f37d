package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"

	"github.com/pinspot/pinspot/cmd/internal/atomicfile"
	"github.com/pinspot/pinspot/internal/input"
)

type fileSystem struct{}

var errNotRegular = errors.New("not a regular file or a directory")

func (fileSystem) list(ctx context.Context, root string, followLinks bool) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		var options input.Options
		if followLinks {
			options.Links = input.AllLinks
		}
		for file, err := range input.Files([]string{root}, options) {
			object := Object{Location: file.Name, Err: bare(err)}
			if omission, ok := errors.AsType[*input.Omission](err); ok {
				object = Object{Location: file.Name, PassedOver: omission.Cause}
			} else if err == nil {
				object = describe(file.Name)
			}
			err = ctx.Err()
			if file.Name == root && err == nil {
				err = object.Err
			}
			if !yield(object, err) || err != nil {
				return
			}
		}
	}
}

func describe(path string) Object {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return Object{Location: path, Err: bare(err)}
	case !info.Mode().IsRegular():
		return Object{Location: path, Err: errNotRegular}
	}
	return Object{Location: path, Size: info.Size(), Version: versionOf(info)}
}

func versionOf(info fs.FileInfo) string { return strconv.FormatInt(info.ModTime().UnixNano(), 10) }

func (fileSystem) open(_ context.Context, path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, bare(err)
	}
	return file, nil
}

func (fileSystem) openRange(_ context.Context, object Object, from, to int64) (io.ReadCloser, error) {
	file, err := OpenFile(object)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, from, to-from), file}, nil
}

// OpenFile opens an object that is not in S3, to be read at random. It checks the version as
// OpenRange does, but takes a file that has grown for a log that is still being written.
func OpenFile(object Object) (*os.File, error) {
	file, err := os.Open(object.Location)
	if err != nil {
		return nil, bare(err)
	}
	info, err := file.Stat()
	if err == nil && object.Version != "" && info.Size() <= object.Size && versionOf(info) != object.Version {
		err = errChanged
	}
	if err != nil {
		return nil, errors.Join(bare(err), file.Close())
	}
	return file, nil
}

func (fileSystem) put(_ context.Context, path string, content *io.SectionReader, replace bool) error {
	directory, _ := filepath.Split(path) // which, unlike Dir, leaves ".." to the system
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return bare(err)
	}
	put := atomicfile.Create
	if replace {
		put = atomicfile.Replace
	}
	return bare(put(path, 0o666, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	}))
}

// bare takes the path out of an error.
func bare(err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.Err
	}
	if fault, ok := errors.AsType[*os.LinkError](err); ok {
		return fault.Err
	}
	return err
}
