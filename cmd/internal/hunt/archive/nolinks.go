package archive

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

var (
	errMisled = fmt.Errorf("%w: a link or a file now stands in its path", storage.ErrChanged)
	errNoFile = fmt.Errorf("%w: it is no longer a regular file", storage.ErrChanged)
)

// Without O_NONBLOCK, opening a named pipe would wait for its writer.
const readFlags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_NOFOLLOW | unix.O_CLOEXEC

const directoryFlags = searchOnly | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC

// openWithoutLinks opens whatever is at a clean, absolute path, and follows no link on the way,
// whenever that appears. An os.Root would follow those above it.
func openWithoutLinks(path string) (*os.File, error) {
	descriptor, err := openDescriptor(path, readFlags)
	switch {
	case errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR):
		return nil, errMisled
	case errors.Is(err, unix.ENXIO): // a socket
		return nil, errNoFile
	case err != nil:
		return nil, err
	}
	// A file system in user space may heed O_NONBLOCK in reads too.
	if _, err := unix.FcntlInt(uintptr(descriptor), unix.F_SETFL, 0); err != nil {
		return nil, errors.Join(err, unix.Close(descriptor))
	}
	return os.NewFile(uintptr(descriptor), path), nil
}

func openDescriptor(path string, flags int) (int, error) {
	descriptor, err := openAtOnce(path, flags)
	if errors.Is(err, errors.ErrUnsupported) {
		return openByNames(path, flags)
	}
	return descriptor, err
}

// openByNames is the plain twin of openAtOnce.
func openByNames(path string, flags int) (int, error) {
	directory, err := openAt(unix.AT_FDCWD, "/", directoryFlags)
	if err != nil {
		return 0, err
	}
	parents, last := filepath.Split(path)
	for name := range strings.FieldsFuncSeq(parents, func(r rune) bool { return r == '/' }) {
		next, err := openAt(directory, name, directoryFlags)
		_ = unix.Close(directory) // only searched
		if err != nil {
			return 0, err
		}
		directory = next
	}
	defer unix.Close(directory) //nolint:errcheck // only searched
	return openAt(directory, last, flags)
}

func openAt(directory int, name string, flags int) (descriptor int, err error) {
	err = storage.IgnoreSignals(func() error {
		descriptor, err = unix.Openat(directory, name, flags, 0)
		return err
	})
	return descriptor, err
}
