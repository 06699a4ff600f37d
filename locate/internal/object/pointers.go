package object

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// Code returns the sections that hold instructions, or where none is listed the executable
// segments, which may also hold constants. The ranges do not overlap.
func (f *File) Code() (ranges []Range) {
	add := func(code Range) {
		overlaps := func(known Range) bool { return known.Start < code.End && code.Start < known.End }
		if code.Start < code.End && !slices.ContainsFunc(ranges, overlaps) {
			ranges = append(ranges, code)
		}
	}
	for _, section := range f.elf.Sections {
		if section.Type == elf.SHT_PROGBITS && section.Flags&elf.SHF_EXECINSTR != 0 && f.segmentAt(section.Addr) != nil {
			add(Range{section.Addr, section.Addr + section.Size})
		}
	}
	if len(ranges) == 0 {
		for _, code := range f.Executable() {
			add(code)
		}
	}
	return ranges
}

// Imports maps each slot of the global offset table to the symbol that the loader puts there.
func (f *File) Imports() map[uint64]string { return f.imports() }

// Exports maps the names of the functions that other files may call to their addresses.
func (f *File) Exports() map[string]uint64 {
	exports := map[string]uint64{}
	f.attempt("symbol table", func() error {
		symbols, err := f.elf.DynamicSymbols()
		for _, symbol := range symbols {
			if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Section != elf.SHN_UNDEF {
				exports[symbol.Name] = symbol.Value
			}
		}
		return unlessAbsent(err)
	})
	return exports
}

// Pointers maps each place that the loader fills with an address in this file to that address.
func (f *File) Pointers() map[uint64]uint64 {
	pointers, exports := map[uint64]uint64{}, f.Exports()
	for slot, name := range f.imports() {
		if addr, ok := exports[name]; ok {
			pointers[slot] = addr
		}
	}
	f.attempt("relocations", func() error {
		return f.eachRelocation(func(r elf.Rela64) {
			if elf.R_X86_64(elf.R_TYPE64(r.Info)) == elf.R_X86_64_RELATIVE {
				pointers[r.Off] = uint64(r.Addend)
			}
		})
	})
	return pointers
}

// FixedPointer returns the function whose address the file itself holds at slot.
func (f *File) FixedPointer(slot uint64) (addr uint64, ok bool) {
	if data := f.Read(slot, 8); len(data) == 8 {
		addr = binary.LittleEndian.Uint64(data)
	}
	function := f.FunctionAt(addr)
	return addr, function != nil && function.Start == addr && !f.IsStub(addr)
}
