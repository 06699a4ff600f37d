package object

import (
	"debug/elf"
	"io"
	"strings"
)

// Range is the addresses from Start up to, but not including, End.
type Range struct{ Start, End uint64 }

// Contains reports whether addr is in the range.
func (r Range) Contains(addr uint64) bool { return r.Start <= addr && addr < r.End }

// Size returns the number of addresses in the range.
func (r Range) Size() uint64 { return r.End - r.Start }

func (f *File) segmentAt(addr uint64) *elf.Prog {
	for _, segment := range f.elf.Progs {
		if segment.Type == elf.PT_LOAD && addr-segment.Vaddr < segment.Filesz {
			return segment
		}
	}
	return nil
}

// Read returns the bytes that the file loads at addr: at most size, and fewer where they end.
func (f *File) Read(addr, size uint64) []byte {
	segment := f.segmentAt(addr)
	if segment == nil {
		return nil
	}
	offset := addr - segment.Vaddr
	size = min(size, segment.Filesz-offset, maxSectionSize)
	const trusted = 1 << 20 // a larger size may be a lie, so memory grows only as bytes come
	if size > trusted {
		data, _ := io.ReadAll(io.NewSectionReader(segment, int64(offset), int64(size)))
		return data
	}
	data := make([]byte, size)
	n, _ := segment.ReadAt(data, int64(offset))
	return data[:n]
}

// Address returns the address at which the byte at a file offset is loaded.
func (f *File) Address(offset uint64) (addr uint64, ok bool) {
	for _, segment := range f.elf.Progs {
		if segment.Type == elf.PT_LOAD && offset-segment.Off < segment.Filesz {
			return segment.Vaddr + offset - segment.Off, true
		}
	}
	return 0, false
}

// Offset is the reverse of Address. It returns 0 for an address that the file does not hold.
func (f *File) Offset(addr uint64) uint64 {
	if segment := f.segmentAt(addr); segment != nil {
		return segment.Off + addr - segment.Vaddr
	}
	return 0
}

// Extent returns the addresses that the file occupies once loaded, zero-filled data included.
func (f *File) Extent() Range {
	extent := Range{Start: ^uint64(0)}
	for _, segment := range f.elf.Progs {
		if segment.Type == elf.PT_LOAD {
			extent = Range{min(extent.Start, segment.Vaddr), max(extent.End, segment.Vaddr+segment.Memsz)}
		}
	}
	return extent
}

// Executable returns the ranges that are loaded as code.
func (f *File) Executable() (ranges []Range) {
	for _, segment := range f.elf.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0 {
			ranges = append(ranges, Range{segment.Vaddr, segment.Vaddr + segment.Filesz})
		}
	}
	return ranges
}

// IsStub reports whether addr lies in a procedure linkage table, whose code only passes calls on.
func (f *File) IsStub(addr uint64) bool {
	for _, section := range f.elf.Sections {
		if addr-section.Addr < section.Size && section.Flags&elf.SHF_EXECINSTR != 0 {
			return strings.HasPrefix(section.Name, ".plt") || section.Name == ".iplt"
		}
	}
	return false
}
