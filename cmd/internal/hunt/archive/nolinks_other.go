//go:build !linux

package archive

import "golang.org/x/sys/unix"

// searchOnly asks for the least that opens a directory here.
const searchOnly = unix.O_RDONLY
