//go:build !linux || !(amd64 || arm64) || nogpu

package cuda

import "errors"

// Installed reports whether this build could find an NVIDIA driver.
func Installed() bool { return false }

func resolve(map[string]*entry) error {
	return errors.New("this build has no GPU support, which needs Linux on amd64 or arm64 and no nogpu build tag")
}

// Without resolve there is no Driver, so nothing reaches these.

func invoke(uintptr, []uintptr) int32 { panic("unreachable") }
func (*Driver) explain(int32) string  { panic("unreachable") }
