//go:build !(amd64 || arm64) || purego

package prefetch

import "unsafe"

func request(unsafe.Pointer, int) {}
