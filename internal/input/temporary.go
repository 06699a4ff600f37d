package input

import (
	"errors"
	"os"
)

// NewTemporary returns a local file without a name, so a process that is killed leaves nothing behind.
func NewTemporary() (*os.File, error) {
	file, err := os.CreateTemp("", "pinspot")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
