package app

import (
	"bytes"
	"encoding/binary"
)

// LongestLiteral is the size of the longest string that a gist is sure to have if its data does.
const LongestLiteral = 64

// appendGist appends data without the middle of each long stretch that repeats an earlier one. That spares the scan
// most of what a bomb unpacks to. It stops once dst has so many bytes, and returns how much of data it stands for.
func appendGist(dst, data []byte, most int) (gist []byte, covered int) {
	const keySize, tableBits, spreader, shortestRepeat = 8, 12, 0x9e3779b97f4a7c15, 2*LongestLiteral + 16
	var latest [1 << tableBits]int32
	done := 0 // the bytes before this are dealt with
	for at := 1; at+shortestRepeat <= len(data) && len(dst)+at-done+LongestLiteral <= most; {
		entry := &latest[binary.LittleEndian.Uint64(data[at:])*spreader>>(64-tableBits)]
		size := commonPrefix(data[*entry:], data[at:])
		*entry = int32(at)
		if size >= shortestRepeat {
			dst = append(dst, data[done:at+LongestLiteral]...)
			done = at + size - LongestLiteral
		}
		at += max(size-keySize, 1)
	}
	covered = min(len(data), done+most-len(dst))
	return append(dst, data[done:covered]...), covered
}

// commonPrefix returns how many bytes b has in common with the start of a, which is no shorter.
func commonPrefix(a, b []byte) (size int) {
	const stride = 256
	for size < len(b) && a[size] == b[size] {
		size++
		for size%stride == LongestLiteral && size+stride <= len(b) && bytes.Equal(a[size:size+stride], b[size:size+stride]) {
			size += stride
		}
	}
	return size
}
