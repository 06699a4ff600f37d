package object

import (
	"cmp"
	"io"
	"math"
	"slices"
	"sort"
)

// Range is the addresses from Start up to, but not including, End.
type Range struct{ Start, End uint64 }

// Contains reports whether addr is in the range.
func (r Range) Contains(addr uint64) bool { return r.Start <= addr && addr < r.End }

// Size returns the number of addresses in the range.
func (r Range) Size() uint64 { return r.End - r.Start }

func sized(start, size uint64) Range { return Range{start, start + size} }

const (
	wordSize = 8
	pageSize = 4096
	// maxAddress leaves room for an image of 4 GiB.
	maxAddress = 1<<64 - 1<<34
)

func roundUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }

// Segment is a part of a file that is loaded into memory.
type Segment struct {
	Addr, Offset uint64 // in memory, and in the file
	// Content has the first FileSize bytes. The rest are zero.
	Content                  io.ReaderAt
	FileSize, MemorySize     uint64
	IsExecutable, IsWritable bool
}

// Holds reports whether the file gives the byte at addr through this segment.
func (s Segment) Holds(addr uint64) bool { return addr-s.Addr < s.FileSize }

func (s Segment) held() Range   { return sized(s.Addr, s.FileSize) }
func (s Segment) loaded() Range { return sized(s.Addr, s.MemorySize) }

// within returns the part of the segment that lies in a range, which may be empty.
func (s Segment) within(r Range) Segment {
	skipped := min(max(r.Start, s.Addr)-s.Addr, s.MemorySize)
	s.Addr += skipped
	s.Offset += skipped
	s.MemorySize = min(s.MemorySize-skipped, max(r.End, s.Addr)-s.Addr)
	s.FileSize = min(s.FileSize-min(skipped, s.FileSize), s.MemorySize)
	if skipped > 0 && s.FileSize > 0 {
		s.Content = io.NewSectionReader(s.Content, int64(skipped), int64(s.FileSize))
	}
	return s
}

// Segments are the loaded parts of an image, in order of address. They do not overlap.
type Segments []Segment

// around returns the segment that addr lies in, or nil.
func (s Segments) around(addr uint64) *Segment {
	i := sort.Search(len(s), func(i int) bool { return s[i].Addr > addr }) - 1
	if i < 0 || !s[i].loaded().Contains(addr) {
		return nil
	}
	return &s[i]
}

// at is like around for an address whose byte the file gives.
func (s Segments) at(addr uint64) *Segment {
	segment := s.around(addr)
	if segment == nil || !segment.Holds(addr) {
		return nil
	}
	return segment
}

// overlaid returns the segments with one more, which replaces what they have at its addresses.
func (s Segments) overlaid(top Segment) (all Segments) {
	for _, segment := range s {
		all = append(all, segment.within(Range{0, top.Addr}))
	}
	all = append(all, top)
	for _, segment := range s {
		all = append(all, segment.within(Range{top.loaded().End, math.MaxUint64}))
	}
	return slices.DeleteFunc(all, func(segment Segment) bool { return segment.MemorySize == 0 })
}

// Read returns the bytes that the file loads at addr: at most size, and fewer where they end.
func (s Segments) Read(addr, size uint64) []byte {
	segment := s.at(addr)
	if segment == nil {
		return nil
	}
	offset := addr - segment.Addr
	data := make([]byte, min(size, segment.FileSize-offset, maxSectionSize))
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
	segment := s.at(addr)
	return segment != nil && !segment.IsWritable
}

// Code returns all that may be instructions, in order. The system ignores sections, so that is all
// of the executable segments, and also what the file presents as code elsewhere.
// Of a packed file it is only the stretch of the known functions: compressed code looks like code
// here and there.
func (f *File) Code() []Range {
	pieces := f.allCode()
	return pieces[:min(len(pieces), maxCodePieces)]
}

// maxCodePieces is above the libraries and the generated code of a large process.
const maxCodePieces = 4096

func (f *File) allCode() []Range {
	if f.packing() == "" {
		return f.held(append(f.Executable(), f.image.Code...))
	}
	known := f.Functions()
	if len(known) == 0 {
		return nil
	}
	return f.held([]Range{{known[0].Start, known[len(known)-1].End}})
}

// held returns the parts of some ranges that the file gives: in order, and each within one segment.
func (s Segments) held(ranges []Range) (parts []Range) {
	for _, r := range merged(ranges) {
		first := sort.Search(len(s), func(i int) bool { return s[i].loaded().End > r.Start })
		for i := first; i < len(s) && s[i].Addr < r.End; i++ {
			part := Range{max(r.Start, s[i].Addr), min(r.End, s[i].held().End)}
			if part.Start < part.End {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// merged returns the addresses of some ranges as the fewest ranges, in order.
func merged(ranges []Range) (union []Range) {
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b Range) int { return cmp.Compare(a.Start, b.Start) }) {
		last := len(union) - 1
		switch {
		case r.End <= r.Start:
		case last >= 0 && r.Start <= union[last].End:
			union[last].End = max(union[last].End, r.End)
		default:
			union = append(union, r)
		}
	}
	return union
}
