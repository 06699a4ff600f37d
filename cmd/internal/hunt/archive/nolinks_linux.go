package archive

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// searchOnly opens a directory that may be passed through, but not listed.
const searchOnly = unix.O_PATH

// openAtOnce needs Linux 5.6. Before that, and in some containers, it is unsupported.
func openAtOnce(path string, flags int) (descriptor int, err error) {
	err = storage.IgnoreSignals(func() error {
		descriptor, err = unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS})
		return err
	})
	if errors.Is(err, unix.EPERM) { // how seccomp refuses
		return 0, errors.ErrUnsupported
	}
	return descriptor, err
}
