// Package hugepage allocates tables that are read at random. On small pages, nearly every read of
// a large table would miss the TLB.
package hugepage

import "unsafe"

const pageSize = 2 << 20

// Make returns n zero elements, on huge pages if there are enough of them and the system agrees.
func Make[T uint8 | uint32 | uint64](n int) []T {
	width := int(unsafe.Sizeof(T(0)))
	if n < pageSize/4/width {
		return make([]T, n)
	}
	pages := (n-1)/(pageSize/width) + 1
	table := make([]T, (pages+1)*(pageSize/width))
	misalignment := int(uintptr(unsafe.Pointer(&table[0])) % pageSize)
	table = table[(pageSize-misalignment)/width:]
	advise(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), pages*pageSize))
	return table[:n:n]
}
