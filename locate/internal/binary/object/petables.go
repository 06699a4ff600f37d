package object

import (
	"cmp"
	"debug/pe"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// IsStub knows a thunk by its code, since linkers put it among the functions.
func (t *peTables) IsStub(addr uint64) bool {
	const longestJump = 7
	in, err := x86.Decode(t.file.Read(addr, longestJump), addr)
	return err == nil && in.Flow == x86.IndirectJump && in.Mem.Base == x86.RIP && t.file.Imports()[uint64(in.Mem.Disp)] != ""
}

func (t *peTables) FunctionBounds() ([]Function, error) { return t.bounds() }

func (t *peTables) readBounds() ([]Function, error) {
	return runtimeFunctions(t.file.Segments, t.ImageBase, t.directory(pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION))
}

func (t *peTables) Symbols() ([]Symbol, error) {
	exports, err := t.readExports()
	var symbols []Symbol
	for _, export := range exports {
		segment := t.file.at(export.Start)
		export.IsCode = segment != nil && segment.IsExecutable
		symbols = append(symbols, export)
	}
	for _, symbol := range t.symbolTable().symbols {
		if symbol.section < 1 || symbol.section > len(t.sections) {
			continue
		}
		section := t.sections[symbol.section-1]
		symbols = append(symbols, symbol.at(t.address(section.VirtualAddress), section))
	}
	bounds, _ := t.bounds()
	return t.file.withSizes(symbols, bounds), err
}

func (t *peTables) DWARF() (*DebugData, error) {
	debug := newDebugInfo(t.source.size)
	for _, section := range t.sections {
		name := t.symbolTable().sectionName(section)
		if dwarfKind(name) == "" {
			continue
		}
		size := min(section.SizeOfRawData, cmp.Or(section.VirtualSize, section.SizeOfRawData))
		if _, err := debug.add(newDebugSection(name, t.source.part(uint64(section.PointerToRawData), uint64(size)))); err != nil {
			return nil, err
		}
	}
	return debug.parse()
}

func (t *peTables) GoLineTable() (table []byte, textStart uint64, err error) {
	if t.file.IsGo() {
		table, textStart = findGoTable(t.file.Segments)
	}
	return table, textStart, nil
}
