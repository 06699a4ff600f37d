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

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/cmd/internal/atomicfile"
	"github.com/pinspot/pinspot/internal/input"
)

type fileSystem struct{}

var errNotRegular = errors.New("not a regular file or a directory")

func (fileSystem) list(ctx context.Context, root string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		for file, err := range input.Files([]string{root}, input.Options{}) {
			object := Object{Location: file.Name, Err: Bare(err)}
			if omission, ok := errors.AsType[*input.Omission](err); ok {
				object = Object{Location: file.Name, PassedOver: omission.Cause}
			} else if err == nil && file.Given {
				object = DescribePath(file.Name)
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

// DescribePath is Describe for a file that is not open. It follows links.
func DescribePath(path string) Object {
	var stat unix.Stat_t
	if err := IgnoreSignals(func() error { return unix.Stat(path, &stat) }); err != nil {
		return Object{Location: path, Err: err}
	}
	return Describe(path, &stat)
}

// Describe returns a file as a listing has it. Its version is the time of its last modification.
func Describe(path string, stat *unix.Stat_t) Object {
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return Object{Location: path, Err: errNotRegular}
	}
	version := strconv.FormatInt(stat.Mtim.Nano(), 10)
	return Object{Location: path, Size: stat.Size, Version: version, Inode: stat.Ino, Changed: stat.Ctim.Nano()}
}

// IgnoreSignals repeats a system call that a signal has interrupted, as happens on network shares.
func IgnoreSignals(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (fileSystem) open(_ context.Context, object Object) (io.ReadCloser, error) {
	file, err := os.Open(object.Location)
	if err != nil {
		return nil, Bare(err)
	}
	return file, nil
}

func (fileSystem) openRange(_ context.Context, object Object, from, to int64) (io.ReadCloser, error) {
	file, err := os.Open(object.Location)
	if err != nil {
		return nil, Bare(err)
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, from, to-from), file}, nil
}

func (fileSystem) put(_ context.Context, path string, content *io.SectionReader, replace bool) error {
	directory, _ := filepath.Split(path) // which, unlike Dir, leaves ".." to the system
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return Bare(err)
	}
	put := atomicfile.Create
	if replace {
		put = atomicfile.Replace
	}
	return Bare(put(path, 0o666, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	}))
}

// Bare takes the path out of an error.
func Bare(err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.Err
	}
	if fault, ok := errors.AsType[*os.LinkError](err); ok {
		return fault.Err
	}
	return err
}
