package object

import (
	"debug/pe"
	"encoding/binary"
	"strconv"
	"strings"
)

// The sizes of the records that PE files and COFF objects share.
const (
	coffSectionSize = 40
	coffSymbolSize  = 18
	bigSymbolSize   = 20 // in an object of more than 65,279 sections
	shortNameSize   = 8
)

// The storage classes of symbols.
const (
	classExternal     = 2
	classStatic       = 3
	classWeakExternal = 105
)

func readCOFFSections(s source, offset, count uint64) ([]pe.SectionHeader32, error) {
	if !s.holds(offset, count*coffSectionSize) {
		return nil, damaged("it ends within its section headers")
	}
	return decodeAll[pe.SectionHeader32](s.bytes(offset, count*coffSectionSize)), nil
}

type coffSymbolTable struct {
	symbols []coffSymbol // by index: the place of an auxiliary record holds the zero value
	strings string
}

type coffSymbol struct {
	name       string
	value      uint32
	section    int // counted from 1; 0 if undefined, and negative if in no section
	class      byte
	isFunction bool
	fallback   uint32 // of a weak external: the index of the symbol that stands in for it
}

// coffSymbolsEnd returns the end of the strings that follow the symbols, and start with their size.
func coffSymbolsEnd(s source, offset, count, recordSize uint64) uint64 {
	stringsAt := offset + count*recordSize
	var size uint32
	readAt(s, stringsAt, &size)
	return stringsAt + uint64(size)
}

func readCOFFSymbols(s source, offset, count, recordSize uint64) (table coffSymbolTable) {
	if offset == 0 || !s.holds(offset, count*recordSize) {
		return table
	}
	stringsAt := offset + count*recordSize
	table.strings = string(s.bytes(stringsAt, coffSymbolsEnd(s, offset, count, recordSize)-stringsAt))
	records := s.bytes(offset, count*recordSize)
	table.symbols = make([]coffSymbol, uint64(len(records))/recordSize)
	for i := uint64(0); i < uint64(len(table.symbols)); i++ {
		record, following := records[i*recordSize:][:recordSize], records[(i+1)*recordSize:]
		symbol := table.decode(record)
		if symbol.class == classWeakExternal && uint64(len(following)) >= recordSize {
			symbol.fallback = binary.LittleEndian.Uint32(following)
		}
		table.symbols[i] = symbol
		auxiliaries := record[recordSize-1]
		i += uint64(auxiliaries)
	}
	return table
}

func (t coffSymbolTable) decode(record []byte) (symbol coffSymbol) {
	const functionType, lastSection = 0x20, 0xfeff
	fields := cursor{data: record}
	name := fields.take(shortNameSize)
	symbol.name = nameAt(string(name), 0)
	if binary.LittleEndian.Uint32(name) == 0 {
		symbol.name = nameAt(t.strings, uint64(binary.LittleEndian.Uint32(name[4:])))
	}
	symbol.value = uint32(fields.unsigned(4))
	if len(record) == bigSymbolSize {
		symbol.section = int(int32(fields.unsigned(4)))
	} else {
		symbol.section = int(fields.unsigned(2))
		if symbol.section > lastSection {
			symbol.section = int(int16(symbol.section))
		}
	}
	symbol.isFunction = fields.unsigned(2) == functionType
	symbol.class = byte(fields.unsigned(1))
	return symbol
}

// sectionName resolves a long name, which the header gives as a slash and a decimal offset.
func (t coffSymbolTable) sectionName(section pe.SectionHeader32) string {
	name := nameAt(string(section.Name[:]), 0)
	digits, isLong := strings.CutPrefix(name, "/")
	offset, err := strconv.ParseUint(digits, 10, 32)
	if !isLong || err != nil {
		return name
	}
	return nameAt(t.strings, offset)
}

// isNamed reports whether the symbol is a function or a variable, and no label or section's name.
func (s coffSymbol) isNamed(section pe.SectionHeader32) bool {
	isInternal := strings.HasPrefix(s.name, ".") || strings.HasPrefix(s.name, "$")
	isVariable := s.class == classStatic && !isCodeSection(section)
	return !isInternal && (s.class == classExternal || s.isFunction || isVariable)
}

func isCodeSection(section pe.SectionHeader32) bool {
	return section.Characteristics&(pe.IMAGE_SCN_MEM_EXECUTE|pe.IMAGE_SCN_CNT_CODE) != 0
}

// at returns the symbol for a section at an address. It has no size, and no name unless isNamed.
func (s coffSymbol) at(sectionStart uint64, section pe.SectionHeader32) Symbol {
	symbol := Symbol{Range: sized(sectionStart+uint64(s.value), 0)}
	if s.isNamed(section) {
		symbol.Name = s.name
		symbol.IsCode = isCodeSection(section)
	}
	return symbol
}
