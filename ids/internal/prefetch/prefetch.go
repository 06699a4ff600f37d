// Package prefetch asks the processor for memory that is soon to be read, and does not wait for it.
// It changes nothing but speed, and does nothing on processors other than amd64 and arm64.
package prefetch

import "unsafe"

// Value asks for all of a value.
func Value[T any](value *T) { request(unsafe.Pointer(value), int(unsafe.Sizeof(*value))) }

// Bytes asks for data. Of a long stretch it asks for the start, since the processor sees the rest coming.
func Bytes(data []byte) {
	const most = 1536
	request(unsafe.Pointer(unsafe.SliceData(data)), min(len(data), most))
}
