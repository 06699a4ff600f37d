//go:build !linux

package archive

import (
	"errors"

	"golang.org/x/sys/unix"
)

// searchOnly asks for the least that opens a directory here.
const searchOnly = unix.O_RDONLY

func openAtOnce(string, int) (int, error) { return 0, errors.ErrUnsupported }
