package object

import (
	"io"
	"slices"
)

// Range is the addresses from Start up to, but not including, End.
type Range struct{ Start, End uint64 }

// Contains reports whether addr is in the range.
func (r Range) Contains(addr uint64) bool { return r.Start <= addr && addr < r.End }

// Size returns the number of addresses in the range.
func (r Range) Size() uint64 { return r.End - r.Start }

// Segments are the loaded parts of an image. Where they overlap, the first counts.
type Segments []Segment

func (s Segments) at(addr uint64) *Segment {
	for i := range s {
		if s[i].Holds(addr) {
			return &s[i]
		}
	}
	return nil
}

// Read returns the bytes that the file loads at addr: at most size, and fewer where they end.
func (s Segments) Read(addr, size uint64) []byte {
	segment := s.at(addr)
	if segment == nil {
		return nil
	}
	offset := addr - segment.Addr
	size = min(size, segment.FileSize-offset, maxSectionSize)
	const trusted = 1 << 20 // a larger size may be a lie, so memory grows only as bytes come
	if size > trusted {
		data, _ := io.ReadAll(io.NewSectionReader(segment.Content, int64(offset), int64(size)))
		return data
	}
	data := make([]byte, size)
	n, _ := segment.Content.ReadAt(data, int64(offset))
	return data[:n]
}

// Address returns the address at which the byte at a file offset is loaded.
func (s Segments) Address(offset uint64) (addr uint64, ok bool) {
	for _, segment := range s {
		if offset-segment.Offset < segment.FileSize {
			return segment.Addr + offset - segment.Offset, true
		}
	}
	return 0, false
}

// Offset is the reverse of Address. It returns 0 for an address that the file does not hold.
func (s Segments) Offset(addr uint64) uint64 {
	if segment := s.at(addr); segment != nil {
		return segment.Offset + addr - segment.Addr
	}
	return 0
}

// Extent returns the addresses that the file occupies once loaded, zero-filled data included.
func (s Segments) Extent() Range {
	extent := Range{Start: ^uint64(0)}
	for _, segment := range s {
		extent.Start = min(extent.Start, segment.Addr)
		extent.End = max(extent.End, segment.Addr+segment.MemorySize)
	}
	return extent
}

// Executable returns the ranges that are loaded as code.
func (s Segments) Executable() (ranges []Range) {
	for _, segment := range s {
		if segment.IsExecutable {
			ranges = append(ranges, Range{segment.Addr, segment.Addr + segment.FileSize})
		}
	}
	return ranges
}

// IsConstant reports whether the file gives the byte at addr, and the program cannot write it.
func (s Segments) IsConstant(addr uint64) bool {
	return slices.ContainsFunc(s, func(segment Segment) bool { return !segment.IsWritable && segment.Holds(addr) })
}

// IsTruncated reports whether part of the code is missing from the file.
func (s Segments) IsTruncated() bool {
	return slices.ContainsFunc(s.Executable(), func(code Range) bool {
		return code.Size() > 0 && len(s.Read(code.End-1, 1)) == 0
	})
}

// Code returns the sections that hold instructions, or failing those the executable segments,
// which may also hold constants. No byte of the file is in two of the ranges.
func (f *File) Code() (ranges []Range) {
	// The system ignores sections, so a file may list any: they must account for its entry point.
	const maxRanges = 256
	listed := f.image.Code
	holdsEntry := func(code Range) bool { return f.image.Entry == 0 || code.Contains(f.image.Entry) }
	if len(listed) > maxRanges || !slices.ContainsFunc(listed, holdsEntry) {
		listed = f.Executable()
	}
	var taken []Range
	for _, code := range listed[:min(len(listed), maxRanges)] {
		inFile := Range{f.Offset(code.Start), f.Offset(code.Start) + code.Size()}
		overlaps := func(known Range) bool { return known.Start < inFile.End && inFile.Start < known.End }
		if f.at(code.Start) != nil && inFile.Start < inFile.End && !slices.ContainsFunc(taken, overlaps) {
			ranges = append(ranges, code)
			taken = append(taken, inFile)
		}
	}
	return ranges
}
