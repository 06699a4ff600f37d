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
	errNoDirectory = fmt.Errorf("%w: a directory above it is now a link or a file", storage.ErrChanged)
	errNoFile      = fmt.Errorf("%w: it is now a link, a directory, a pipe or a device", storage.ErrChanged)
)

// openWithoutLinks opens the regular file at a clean, absolute path, one name at a time, so that no
// link on the way is followed whenever it appears. An os.Root would follow those above it.
func openWithoutLinks(path string) (*os.File, error) {
	parent, name := filepath.Split(path)
	directory, err := openDirectory(parent)
	if err != nil {
		return nil, err
	}
	defer unix.Close(directory) //nolint:errcheck // only searched

	// Opening a device can have effects, so look first. The flags are for what comes in between.
	var stat unix.Stat_t
	err = storage.IgnoreSignals(func() error { return unix.Fstatat(directory, name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
	if err != nil {
		return nil, err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return nil, errNoFile
	}
	file, err := openAt(directory, name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY)
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(file, false); err != nil { // a file system in user space may heed it
		return nil, errors.Join(err, unix.Close(file))
	}
	return os.NewFile(uintptr(file), path), nil
}

func openDirectory(path string) (int, error) {
	directory, err := openAt(unix.AT_FDCWD, "/", searchOnly|unix.O_DIRECTORY)
	if err != nil {
		return 0, err
	}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		next, err := openAt(directory, name, searchOnly|unix.O_DIRECTORY)
		_ = unix.Close(directory) // only searched
		if errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
			return 0, errNoDirectory
		}
		if err != nil {
			return 0, err
		}
		directory = next
	}
	return directory, nil
}

func openAt(directory int, name string, flags int) (descriptor int, err error) {
	err = storage.IgnoreSignals(func() error {
		descriptor, err = unix.Openat(directory, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		return err
	})
	return descriptor, err
}
