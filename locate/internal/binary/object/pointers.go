package object

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// Code returns the sections that hold instructions, or failing those the executable segments,
// which may also hold constants. No byte of the file is in two of the ranges.
func (f *File) Code() (ranges []Range) {
	var listed []Range
	for _, section := range f.elf.Sections {
		if section.Type == elf.SHT_PROGBITS && section.Flags&elf.SHF_EXECINSTR != 0 {
			listed = append(listed, Range{section.Addr, section.Addr + section.Size})
		}
	}
	// The loader ignores sections, so a file may list any: they must account for its entry point.
	const maxRanges = 256
	holdsEntry := func(code Range) bool { return f.elf.Entry == 0 || code.Contains(f.elf.Entry) }
	if len(listed) > maxRanges || !slices.ContainsFunc(listed, holdsEntry) {
		listed = f.Executable()
	}
	var taken []Range
	for _, code := range listed[:min(len(listed), maxRanges)] {
		inFile := Range{f.Offset(code.Start), f.Offset(code.Start) + code.Size()}
		overlaps := func(known Range) bool { return known.Start < inFile.End && inFile.Start < known.End }
		if f.segmentAt(code.Start) != nil && inFile.Start < inFile.End && !slices.ContainsFunc(taken, overlaps) {
			ranges, taken = append(ranges, code), append(taken, inFile)
		}
	}
	return ranges
}

// Imports maps each slot of the global offset table to the symbol that the loader puts there.
func (f *File) Imports() map[uint64]string { return f.imports() }

// Exports maps the names of the functions and variables that other files may use to their addresses.
func (f *File) Exports() map[string]uint64 {
	exports := map[string]uint64{}
	f.attempt("symbol table", func() error {
		symbols, err := f.elf.DynamicSymbols()
		for _, symbol := range symbols {
			if kind := elf.ST_TYPE(symbol.Info); (kind == elf.STT_FUNC || kind == elf.STT_OBJECT) && symbol.Section != elf.SHN_UNDEF {
				exports[symbol.Name] = symbol.Value
			}
		}
		return unlessAbsent(err)
	})
	return exports
}

// Pointers maps each place that holds an address in this file, once it is loaded, to that address.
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
	if f.elf.Type == elf.ET_EXEC {
		f.addFixedPointers(pointers)
	}
	return pointers
}

// addFixedPointers adds the words of a program's data that are the address of a function.
func (f *File) addFixedPointers(pointers map[uint64]uint64) {
	const wordSize = 8
	for _, name := range []string{".data", ".data.rel.ro", ".rodata", ".got"} {
		section := f.elf.Section(name)
		if section == nil {
			continue
		}
		data := f.Read(section.Addr, section.Size)
		for at := 0; at+wordSize <= len(data); at += wordSize {
			addr := binary.LittleEndian.Uint64(data[at:])
			if function := f.FunctionAt(addr); function != nil && function.Start == addr {
				pointers[section.Addr+uint64(at)] = addr
			}
		}
	}
}

// IsTruncated reports whether part of the code is missing from the file.
func (f *File) IsTruncated() bool {
	return slices.ContainsFunc(f.Executable(), func(code Range) bool { return code.Size() > 0 && len(f.Read(code.End-1, 1)) == 0 })
}
