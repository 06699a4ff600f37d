// Package fence catches loops that run past their buffers, where Go does not check them.
package fence

import (
	"testing"
	"unsafe"
)

// Make returns n zeros that end where memory does, so that whatever reads or writes further crashes.
// They last as long as the test. Only Linux and macOS have the fence.
func Make[T byte | uint32 | uint64](t testing.TB, n int) []T {
	t.Helper()
	if n == 0 {
		return nil
	}
	var element T
	memory := fenced(t, n*int(unsafe.Sizeof(element)))
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), n)
}
