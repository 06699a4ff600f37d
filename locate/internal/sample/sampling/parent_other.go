//go:build !linux

package sampling

import "syscall"

func diesWithParent() *syscall.SysProcAttr { return nil }
