package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// loaderImports reads the imports as the loader does, for a file whose section headers are gone.
func (f *File) loaderImports() map[uint64]string {
	const tagSize, symbolSize, maxName = 16, 24, 1024
	order, tags := binary.LittleEndian, map[elf.DynTag]uint64{}
	for _, segment := range f.elf.Progs {
		if segment.Type == elf.PT_DYNAMIC && len(tags) == 0 {
			for data := f.Read(segment.Vaddr, segment.Filesz); len(data) >= tagSize; data = data[tagSize:] {
				tags[elf.DynTag(order.Uint64(data))] = order.Uint64(data[8:])
			}
		}
	}
	imports := map[uint64]string{}
	for table, size := range map[elf.DynTag]elf.DynTag{elf.DT_RELA: elf.DT_RELASZ, elf.DT_JMPREL: elf.DT_PLTRELSZ} { //nolint:misspell // ELF's name
		parseRelocations(f.Read(tags[table], tags[size]), func(r elf.Rela64) {
			if !isImport(r) {
				return
			}
			if symbol := f.Read(tags[elf.DT_SYMTAB]+symbolSize*uint64(elf.R_SYM64(r.Info)), 4); len(symbol) == 4 {
				name, _, _ := bytes.Cut(f.Read(tags[elf.DT_STRTAB]+uint64(order.Uint32(symbol)), maxName), []byte{0})
				imports[r.Off] = string(name)
			}
		})
	}
	return imports
}

func isImport(r elf.Rela64) bool {
	kind := elf.R_X86_64(elf.R_TYPE64(r.Info))
	return kind == elf.R_X86_64_JMP_SLOT || kind == elf.R_X86_64_GLOB_DAT
}

func parseRelocations(data []byte, visit func(elf.Rela64)) {
	const entrySize = 24
	for order := binary.LittleEndian; len(data) >= entrySize; data = data[entrySize:] {
		visit(elf.Rela64{Off: order.Uint64(data), Info: order.Uint64(data[8:]), Addend: int64(order.Uint64(data[16:]))})
	}
}
