//go:build linux || darwin

package fence

import (
	"os"
	"syscall"
	"testing"
)

func fenced(t testing.TB, size int) []byte {
	t.Helper()
	page := os.Getpagesize()
	end := (size + page - 1) / page * page
	memory, err := syscall.Mmap(-1, 0, end+page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	if err := syscall.Mprotect(memory[end:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return memory[end-size : end : end]
}
