package simd

import (
	"encoding/binary"
	"unsafe"
)

// The portable kernels work on eight bytes at a time in a uint64.
const (
	lowBits  = 0x0101010101010101 // of each byte
	highBits = 0x8080808080808080
)

// nonZero returns the high bit of each byte of word that is not zero.
func nonZero(word uint64) uint64 { return (word&^highBits + ^uint64(highBits) | word) & highBits }

// zeroBytes returns a bit for each byte of word, set if it is zero.
func zeroBytes(word uint64) uint64 {
	const gather = 0x0002040810204081 // takes the high bit of each byte to the top byte
	return (nonZero(word) ^ highBits) * gather >> 56
}

// unchecked is a slice without bounds checks, which would be a third of the work. The exported
// methods have made them beforehand.
type unchecked[T byte | uint32] struct{ first *T }

func uncheck[T byte | uint32](s []T) unchecked[T] { return unchecked[T]{unsafe.SliceData(s)} }

func (s unchecked[T]) at(i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(s.first), uintptr(i)*unsafe.Sizeof(*s.first)))
}

func load32(text unchecked[byte], at int) uint32 {
	return binary.LittleEndian.Uint32((*[4]byte)(unsafe.Pointer(text.at(at)))[:])
}

func load64(text unchecked[byte], at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Pointer(text.at(at)))[:])
}

func inBothHalves(word uint32) uint64 { return uint64(word)<<32 | uint64(word) }
