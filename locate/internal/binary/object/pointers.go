package object

import "encoding/binary"

// Imports maps each slot that is filled on loading to the symbol whose address goes there.
func (f *File) Imports() map[uint64]string { return f.imports() }

func (f *File) readImports() (imports map[uint64]string, err error) {
	imports, f.importDamage = f.image.Tables.Imports()
	return imports, f.importDamage
}

// Exports maps the names of the functions and variables that other files may use to their addresses.
func (f *File) Exports() map[string]uint64 { return f.exports() }

// LinkedAddress returns the address in this file that a slot holds for as long as the program runs.
// Code reaches a variable so through the offset table, and through MinGW's .refptr.
func (f *File) LinkedAddress(slot uint64) (addr uint64, ok bool) {
	name, isImport := f.imports()[slot]
	if isImport {
		addr, ok = f.exports()[name]
		return addr, ok
	}
	if !f.IsConstant(slot) {
		return 0, false
	}
	addr, ok = f.pointers()[slot]
	return addr, ok
}

// Pointers maps each place that holds an address in this file, once it is loaded, to that address.
func (f *File) Pointers() map[uint64]uint64 { return f.pointers() }

func (f *File) findPointers() map[uint64]uint64 {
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
