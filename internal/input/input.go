// Package input turns paths and archives into named readers, and accounts for all that it passes over.
//
// [Files] and [Members] yield every entry that they meet: as a [File] to read, with the error that
// keeps it from being read, or with an [Omission]. So a caller who forgets the omissions reports them
// as errors, and never loses them. Hidden and ignored files are like any others, since evidence hides
// there. Formats are known by content and never by name; formats.go lists them.
package input

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Stdin is the path that stands for standard input on a command line.
const Stdin = "-"

// UnknownSize is the size of a stream.
const UnknownSize = -1

// A File is a file on disk, standard input, or a member of an archive. The walk that yields it has
// not opened it, nor asked for its size: on small files either would be much of the work.
type File struct {
	Name    string
	Given   bool // named by the caller, and not found in a directory or an archive
	IsStdin bool

	entry *entry // of a member
}

// CleanName returns the name as it was given, or else without the likes of "./" and "//".
func (f File) CleanName() string {
	if f.Given {
		return f.Name
	}
	return filepath.Clean(f.Name)
}

// Open returns the bytes as they are stored. Those of a file on disk come as an *os.File.
func (f File) Open() (io.ReadCloser, error) {
	switch {
	case f.IsMember():
		return io.NopCloser(f.entry.content), nil
	case f.IsStdin:
		return io.NopCloser(os.Stdin), nil
	}
	file, err := os.Open(f.Name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Size returns how many bytes Open would yield, or UnknownSize for anything but a regular file. It is
// 0 for a file that has gone, of which Open tells.
func (f File) Size() int64 {
	if f.IsMember() {
		return f.entry.size
	}
	info, err := f.stat()
	switch {
	case err != nil:
		return 0
	case info.Mode().IsRegular():
		return info.Size()
	}
	return UnknownSize
}

func (f File) stat() (fs.FileInfo, error) {
	if f.IsStdin {
		return os.Stdin.Stat()
	}
	return os.Stat(f.Name)
}
