package object

import (
	"bytes"
	"encoding/binary"
)

// hasGoBuildInfo looks where Go's linker leaves its mark: near the start of the writable data.
func hasGoBuildInfo(segments Segments) bool {
	const reach = 64 << 10
	for _, segment := range segments {
		if segment.IsWritable && segment.FileSize > 0 {
			return bytes.Contains(segments.Read(segment.Addr, reach), []byte("\xff Go buildinf:"))
		}
	}
	return false
}

// findGoTable finds Go's line table where no section marks it, by the way of the runtime: the
// module's data points to it, and gives the address that it counts from. It knows Go 1.16 and later.
func findGoTable(segments Segments) (table []byte, textStart uint64) {
	const maxHeaderSize = 256
	const functionsAt = 104 // the slice of the module's data that ends the table
	memory := newPagedMemory(segments)
	for _, segment := range segments {
		if !segment.IsWritable {
			continue
		}
		words := decodeAll[uint64](segments.Read(roundUp(segment.Addr, wordSize), segment.FileSize))
		for ; len(words) > goTextAt/wordSize; words = words[1:] {
			header, names := words[0], words[1]
			if names-header-1 < maxHeaderSize && isGoTableHeader(memory.read(header, wordSize)) {
				end := words[functionsAt/wordSize] + words[functionsAt/wordSize+1]
				return segments.Read(header, end-header), words[goTextAt/wordSize]
			}
		}
	}
	return nil, 0
}

// goTextAt is where the module's data has the address of runtime.text.
const goTextAt = 176

func isGoTableHeader(start []byte) bool {
	const versionBits, x86Header = 0x0f, 0x08_01_0000_fffffff0 // words of 8 bytes, instructions of 1
	return start != nil && binary.LittleEndian.Uint64(start)&^versionBits == x86Header
}
