package object

import "encoding/binary"

// Imports maps each slot that is filled on loading to the symbol whose address goes there.
func (f *File) Imports() map[uint64]string { return f.imports() }

// Exports maps the names of the functions and variables that other files may use to their addresses.
func (f *File) Exports() (exports map[string]uint64) {
	f.attempt("symbol table", func() (err error) {
		exports, err = f.image.Tables.Exports()
		return err
	})
	return exports
}

// Pointers maps each place that holds an address in this file, once it is loaded, to that address.
func (f *File) Pointers() map[uint64]uint64 {
	pointers := map[uint64]uint64{}
	exports := f.Exports()
	for slot, name := range f.imports() {
		if addr, ok := exports[name]; ok {
			pointers[slot] = addr
		}
	}
	f.attempt("relocations", func() error {
		return f.image.Tables.Relocations(func(slot, addr uint64) { pointers[slot] = addr })
	})
	if f.IsFixed() {
		f.addFixedPointers(pointers)
	}
	return pointers
}

// addFixedPointers adds the words of a program's data that are the address of a function.
func (f *File) addFixedPointers(pointers map[uint64]uint64) {
	const wordSize = 8
	for _, section := range f.image.Data {
		data := f.Read(section.Start, section.Size())
		for at := 0; at+wordSize <= len(data); at += wordSize {
			addr := binary.LittleEndian.Uint64(data[at:])
			if function := f.FunctionAt(addr); function != nil && function.Start == addr {
				pointers[section.Start+uint64(at)] = addr
			}
		}
	}
}
