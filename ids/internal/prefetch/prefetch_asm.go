//go:build (amd64 || arm64) && !purego

package prefetch

import "unsafe"

//go:noescape
func request(start unsafe.Pointer, size int)
