//go:build !(linux && amd64)

package launch

import (
	"errors"
	"os/exec"
)

// StartNative fails, since only programs on x86-64 Linux can be observed.
func (Command) StartNative() (cmd *exec.Cmd, warnings []string, err error) {
	return nil, nil, errors.ErrUnsupported
}
