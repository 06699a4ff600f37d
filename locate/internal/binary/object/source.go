package object

import (
	"encoding/binary"
	"fmt"
	"io"
	"sort"
)

// maxFileSize is beyond any file, and leaves room to add to an offset.
const maxFileSize = 1 << 48

// A source is a file of known size. Headers may claim anything, so what is allocated for them is
// bounded by what the file holds.
type source struct {
	io.ReaderAt
	size uint64
}

// SizeOf returns how many bytes r has.
func SizeOf(r io.ReaderAt) int64 { return int64(measure(r).size) }

// measure finds the size of a file by reading single bytes, two for each bit of it.
func measure(r io.ReaderAt) source {
	var probe [1]byte
	isBeyond := func(offset int) bool {
		n, _ := r.ReadAt(probe[:], int64(offset))
		return n == 0
	}
	limit := 1 << 20
	for limit < maxFileSize && !isBeyond(limit) {
		limit <<= 4
	}
	return source{r, uint64(sort.Search(limit, isBeyond))}
}

// holds reports whether the file has all of the size bytes at an offset.
func (s source) holds(offset, size uint64) bool { return offset <= s.size && size <= s.size-offset }

// bytes returns the size bytes at an offset, or fewer where the file ends.
func (s source) bytes(offset, size uint64) []byte {
	if offset >= s.size {
		return nil
	}
	data := make([]byte, min(size, s.size-offset, maxSectionSize))
	n, _ := s.ReadAt(data, int64(offset))
	return data[:n]
}

// part returns the size bytes at an offset, or fewer where the file ends, without reading them.
func (s source) part(offset, size uint64) *io.SectionReader {
	offset = min(offset, s.size)
	return io.NewSectionReader(s.ReaderAt, int64(offset), int64(min(size, s.size-offset)))
}

// segment returns the size bytes at an offset, or fewer where the file ends, as loaded at addr.
func (s source) segment(addr, offset, size uint64) Segment {
	content := s.part(offset, size)
	return Segment{Addr: addr, Offset: offset, Content: content, FileSize: uint64(content.Size()), MemorySize: size}
}

// cutShort is the cause of Unread for a file that ends before an offset which its headers name.
func cutShort(s source, end uint64) string {
	return fmt.Sprintf("it is cut short: it has %d bytes, and its headers describe %d", s.size, end)
}

// readAt fills a structure of fixed size from its little-endian form at an offset.
func readAt[T any](r io.ReaderAt, offset uint64, into *T) bool {
	if offset > maxFileSize {
		return false
	}
	return binary.Read(io.NewSectionReader(r, int64(offset), maxFileSize), binary.LittleEndian, into) == nil
}

// decodeAll returns the whole little-endian structures in data.
func decodeAll[T any](data []byte) []T {
	all := make([]T, len(data)/binary.Size(new(T)))
	_, _ = binary.Decode(data, binary.LittleEndian, all) // there is enough data
	return all
}
