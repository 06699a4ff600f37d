//go:build (amd64 || arm64) && !nogpu

package cuda

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Installed reports whether the kernel has an NVIDIA driver, at the cost of a stat or two.
func Installed() bool {
	const native, underWSL = "/dev/nvidiactl", "/dev/dxg"
	return slices.ContainsFunc([]string{native, underWSL}, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

func resolve(entries map[string]*entry) error {
	runtime.LockOSThread() // the reason for a failure is kept by thread
	defer runtime.UnlockOSThread()
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_LAZY)
	if err != nil {
		return fmt.Errorf("no NVIDIA driver: %w", err)
	}
	for symbol, function := range entries {
		address, err := purego.Dlsym(library, symbol)
		if err != nil {
			return fmt.Errorf("the NVIDIA driver is too old: %w", err)
		}
		*function = entry{symbol, address}
	}
	return nil
}

func invoke(function uintptr, args []uintptr) int32 {
	code, _, _ := purego.SyscallN(function, args...)
	return int32(code)
}

func (d *Driver) explain(code int32) string {
	var text *byte
	purego.SyscallN(d.getErrorString.address, uintptr(code), uintptr(unsafe.Pointer(&text)))
	if text == nil {
		return "unknown error"
	}
	return unix.BytePtrToString(text)
}
