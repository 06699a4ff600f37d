package object

import "strings"

// maxName is how much of a name is kept. Entries of a table may all point into one endless string.
const maxName = 4096

// nameAt returns the name at an offset of a table of strings. It shares the table's memory.
func nameAt(table string, offset uint64) string {
	rest := table[min(offset, uint64(len(table))):]
	name, _, _ := strings.Cut(rest[:min(len(rest), maxName)], "\x00")
	return name
}

// pagedMemory serves the many small reads of tables that point here and there, and reads no part
// of the file more than twice.
type pagedMemory struct {
	segments Segments
	pages    map[uint64]string // each runs on into the next, so that it holds any name that starts in it
}

func newPagedMemory(segments Segments) *pagedMemory {
	return &pagedMemory{segments, map[uint64]string{}}
}

// from returns what the file holds from addr on: at least maxName bytes, unless a segment ends sooner.
func (m *pagedMemory) from(addr uint64) string {
	segment := m.segments.at(addr)
	if segment == nil {
		return ""
	}
	start := max(addr&^(pageSize-1), segment.Addr)
	page, known := m.pages[start]
	if !known {
		page = string(m.segments.Read(start, pageSize+maxName))
		m.pages[start] = page
	}
	return page[min(addr-start, uint64(len(page))):]
}

func (m *pagedMemory) name(addr uint64) string { return nameAt(m.from(addr), 0) }

// read returns a few bytes as they are once loaded, zero-filled ones too, or nil outside the image.
func (m *pagedMemory) read(addr, size uint64) []byte {
	if m.segments.around(addr) == nil {
		return nil
	}
	data := make([]byte, size)
	copy(data, m.from(addr))
	return data
}
