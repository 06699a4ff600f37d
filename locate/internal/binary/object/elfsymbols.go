package object

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

type elfSymbol struct {
	elf.Sym64
	name string
}

func (s elfSymbol) kind() elf.SymType { return elf.ST_TYPE(s.Info) }
func (s elfSymbol) isDefined() bool   { return elf.SectionIndex(s.Shndx) != elf.SHN_UNDEF }
func (s elfSymbol) isFunction() bool {
	return s.kind() == elf.STT_FUNC || s.kind() == elf.STT_GNU_IFUNC
}

// decodeSymbols spells out what decodeAll would do many times slower.
func decodeSymbols(data []byte, name func(offset uint64) string) []elfSymbol {
	symbols := make([]elfSymbol, 0, len(data)/elfSymbolSize)
	for order := binary.LittleEndian; len(data) >= elfSymbolSize; data = data[elfSymbolSize:] {
		symbol := elf.Sym64{Info: data[4], Shndx: order.Uint16(data[6:]), Value: order.Uint64(data[8:]), Size: order.Uint64(data[16:])}
		symbols = append(symbols, elfSymbol{symbol, name(uint64(order.Uint32(data)))})
	}
	return symbols
}

// fullSymbols returns the symbol table that stripping removes, or nil.
func (e *elfFile) fullSymbols() ([]elfSymbol, error) {
	i := slices.IndexFunc(e.sections, func(s elfSection) bool { return s.is(elf.SHT_SYMTAB) })
	if i < 0 {
		return nil, nil
	}
	table := &e.sections[i]
	if uint64(table.Link) >= uint64(len(e.sections)) || table.Size%elfSymbolSize != 0 {
		return nil, errors.New("the header of the symbols makes no sense")
	}
	names := string(e.content(&e.sections[table.Link]))
	return decodeSymbols(e.content(table), func(offset uint64) string { return nameAt(names, offset) }), nil
}

func (t *elfTables) Symbols() (symbols []Symbol, err error) {
	full, err := t.debugFile().fullSymbols()
	if full == nil {
		full, err = t.fullSymbols()
	}
	for _, table := range [][]elfSymbol{t.dynamicSymbols(), full} {
		for _, symbol := range table {
			if (symbol.isFunction() || symbol.kind() == elf.STT_OBJECT) && symbol.isDefined() && symbol.Value != 0 {
				name, _, _ := strings.Cut(symbol.name, "@")
				symbols = append(symbols, Symbol{sized(symbol.Value+t.bias, symbol.Size), name, symbol.isFunction()})
			}
		}
	}
	return symbols, err
}
