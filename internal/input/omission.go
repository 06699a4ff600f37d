package input

import (
	"errors"
	"io/fs"
)

// An Omission is the error of an entry that is left unread on purpose. It is no failure.
type Omission struct {
	Name  string
	Cause error // holds no name, so that a Ledger can count like with like
}

func (o *Omission) Error() string { return "passing over " + o.Name + ": " + o.Cause.Error() }
func (o *Omission) Unwrap() error { return o.Cause }

// The causes of this package's omissions. Its callers add their own.
var (
	ErrLink          = errors.New("symbolic link")
	ErrDirectoryLink = errors.New("link to a directory")
	ErrPipe          = errors.New("named pipe")
	ErrDevice        = errors.New("device")
	ErrExcluded      = errors.New("excluded")
	ErrTooDeep       = errors.New("directory too deep")

	errSocket    = errors.New("socket")
	errIrregular = errors.New("not a regular file")
)

func causeOf(kind fs.FileMode) error {
	switch {
	case kind&fs.ModeNamedPipe != 0:
		return ErrPipe
	case kind&fs.ModeDevice != 0:
		return ErrDevice
	case kind&fs.ModeSocket != 0:
		return errSocket
	}
	return errIrregular
}
