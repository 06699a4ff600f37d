package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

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
	draft := directory + "." + rand.Text() + ".tmp"
	defer os.Remove(draft) //nolint:errcheck // it is gone if it was renamed
	if err := writeSynced(draft, content); err != nil {
		return bare(err)
	}
	publish := publishNew
	if replace {
		publish = os.Rename
	}
	if err := publish(draft, path); err != nil {
		return bare(err)
	}
	return bare(syncDirectory(directory))
}

// publishNew links, which unlike a rename fails if the name is taken. Some shares have no links, and
// there it can only look first.
func publishNew(draft, path string) error {
	err := os.Link(draft, path)
	if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EPERM) {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	return os.Rename(draft, path)
}

func writeSynced(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func syncDirectory(path string) error {
	directory, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = directory.Sync(); errors.Is(err, syscall.EINVAL) { // SMB has no such call, and no need of it
		err = nil
	}
	return errors.Join(err, directory.Close())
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
