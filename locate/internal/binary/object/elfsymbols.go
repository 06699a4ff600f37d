package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

func (t *elfTables) Symbols() (symbols []Symbol, err error) {
	full, fullErr := t.debugFile().Symbols()
	if errors.Is(fullErr, elf.ErrNoSymbols) {
		full, fullErr = t.elf.Symbols()
	}
	exported, exportedErr := t.elf.DynamicSymbols()

	for _, symbol := range slices.Concat(exported, full) {
		kind := elf.ST_TYPE(symbol.Info)
		isCode := kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC
		if (isCode || kind == elf.STT_OBJECT) && symbol.Section != elf.SHN_UNDEF && symbol.Value != 0 {
			name, _, _ := strings.Cut(symbol.Name, "@")
			symbols = append(symbols, Symbol{Range{symbol.Value, symbol.Value + symbol.Size}, name, isCode})
		}
	}
	return symbols, errors.Join(unlessAbsent(fullErr), unlessAbsent(exportedErr))
}

func unlessAbsent(err error) error {
	if errors.Is(err, elf.ErrNoSymbols) {
		return nil
	}
	return err
}

func (t *elfTables) Exports() (map[string]uint64, error) {
	exports := map[string]uint64{}
	symbols, err := t.elf.DynamicSymbols()
	for _, symbol := range symbols {
		kind := elf.ST_TYPE(symbol.Info)
		if (kind == elf.STT_FUNC || kind == elf.STT_OBJECT) && symbol.Section != elf.SHN_UNDEF {
			exports[symbol.Name] = symbol.Value
		}
	}
	return exports, unlessAbsent(err)
}

func (t *elfTables) Imports() (map[uint64]string, error) {
	if len(t.elf.Sections) == 0 {
		return t.importsWithoutSections(), nil
	}
	symbols, err := t.elf.DynamicSymbols()
	if err != nil {
		return nil, unlessAbsent(err)
	}
	imports := map[uint64]string{}
	return imports, t.eachRelocation(func(r elf.Rela64) {
		index := int(elf.R_SYM64(r.Info)) - 1
		if isImport(r) && 0 <= index && index < len(symbols) {
			imports[r.Off] = symbols[index].Name
		}
	})
}

// importsWithoutSections reads the imports as the dynamic linker does.
func (t *elfTables) importsWithoutSections() map[uint64]string {
	const symbolSize, nameOffsetSize, maxName = 24, 4, 1024
	tags := t.dynamicTags()
	imports := map[uint64]string{}
	add := func(r elf.Rela64) {
		if !isImport(r) {
			return
		}
		symbol := t.file.Read(tags[elf.DT_SYMTAB]+symbolSize*uint64(elf.R_SYM64(r.Info)), nameOffsetSize)
		if len(symbol) == nameOffsetSize {
			nameAt := tags[elf.DT_STRTAB] + uint64(binary.LittleEndian.Uint32(symbol))
			name, _, _ := bytes.Cut(t.file.Read(nameAt, maxName), []byte{0})
			imports[r.Off] = string(name)
		}
	}
	parseRelocations(t.file.Read(tags[elf.DT_RELA], tags[elf.DT_RELASZ]), add) //nolint:misspell // ELF's name
	parseRelocations(t.file.Read(tags[elf.DT_JMPREL], tags[elf.DT_PLTRELSZ]), add)
	return imports
}

func (t *elfTables) dynamicTags() map[elf.DynTag]uint64 {
	const entrySize = 16
	tags := map[elf.DynTag]uint64{}
	for _, header := range t.elf.Progs {
		if header.Type != elf.PT_DYNAMIC || len(tags) > 0 {
			continue
		}
		for data := t.file.Read(header.Vaddr, header.Filesz); len(data) >= entrySize; data = data[entrySize:] {
			tags[elf.DynTag(binary.LittleEndian.Uint64(data))] = binary.LittleEndian.Uint64(data[8:])
		}
	}
	return tags
}

func (t *elfTables) Relocations(visit func(slot, addr uint64)) error {
	return t.eachRelocation(func(r elf.Rela64) {
		if elf.R_X86_64(elf.R_TYPE64(r.Info)) == elf.R_X86_64_RELATIVE {
			visit(r.Off, uint64(r.Addend))
		}
	})
}

// eachRelocation visits the relocations that the dynamic linker applies.
func (t *elfTables) eachRelocation(visit func(elf.Rela64)) error {
	for _, section := range t.elf.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 { //nolint:misspell // ELF's name
			continue
		}
		data, err := sectionData(section)
		if err != nil {
			return err
		}
		parseRelocations(data, visit)
	}
	return nil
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
