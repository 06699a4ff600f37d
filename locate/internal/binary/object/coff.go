package object

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

const (
	coffHeaderSize     = 20
	coffRelocationSize = 10
	// anonymousMagic starts the headers that came later: that of version 0 only describes an import.
	anonymousMagic = "\x00\x00\xff\xff"
	bigObjectClass = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
)

type anonymousHeader struct {
	_                                                       [len(anonymousMagic)]byte
	Version, Machine                                        uint16
	_                                                       uint32
	Class                                                   [len(bigObjectClass)]byte
	_                                                       [4]uint32
	NumberOfSections, PointerToSymbolTable, NumberOfSymbols uint32
}

// coffHeader is what both kinds of header say.
type coffHeader struct {
	machine                            uint16
	sectionsAt, sectionCount           uint64
	symbolsAt, symbolCount, symbolSize uint64
	isIntermediate                     bool
}

// coffHeaderIn recognises an object file, which has no magic but the number of its processor.
func coffHeaderIn(head []byte) (h coffHeader, ok bool) {
	if len(head) < coffHeaderSize+coffSectionSize {
		return h, false
	}
	if bytes.HasPrefix(head, []byte(anonymousMagic)) {
		big := decodeAll[anonymousHeader](head)[0]
		h = coffHeader{
			machine:        big.Machine,
			sectionsAt:     uint64(binary.Size(big)),
			sectionCount:   uint64(big.NumberOfSections),
			symbolsAt:      uint64(big.PointerToSymbolTable),
			symbolCount:    uint64(big.NumberOfSymbols),
			symbolSize:     bigSymbolSize,
			isIntermediate: string(big.Class[:]) != bigObjectClass,
		}
		const lastVersion = 2
		return h, 0 < big.Version && big.Version <= lastVersion && isWindowsMachine(h.machine)
	}
	plain := decodeAll[pe.FileHeader](head)[0]
	h = coffHeader{
		machine:      plain.Machine,
		sectionsAt:   coffHeaderSize,
		sectionCount: uint64(plain.NumberOfSections),
		symbolsAt:    uint64(plain.PointerToSymbolTable),
		symbolCount:  uint64(plain.NumberOfSymbols),
		symbolSize:   coffSymbolSize,
	}
	firstName := head[coffHeaderSize]
	isNamed := firstName == '.' || firstName == '/' || h.machine == pe.IMAGE_FILE_MACHINE_AMD64 && firstName != 0
	return h, isWindowsMachine(h.machine) && plain.SizeOfOptionalHeader == 0 && h.sectionCount > 0 && isNamed
}

func isWindowsMachine(machine uint16) bool {
	return machine == pe.IMAGE_FILE_MACHINE_AMD64 || machine == pe.IMAGE_FILE_MACHINE_I386 || windowsProcessors[machine] != ""
}

func isCOFF(head []byte) bool {
	_, ok := coffHeaderIn(head)
	return ok
}

func isCOFFObject(head []byte) bool {
	h, ok := coffHeaderIn(head)
	return ok && h.machine == pe.IMAGE_FILE_MACHINE_AMD64
}

func loadCOFF(_ *File, s source) (Image, error) { return linkOne(readCOFF(s)) }

func readCOFF(s source) (*relocatable, error) {
	h, _ := coffHeaderIn(s.bytes(0, HeadSize))
	if h.machine != pe.IMAGE_FILE_MACHINE_AMD64 {
		return nil, foreignMachine(h.machine)
	}
	if h.isIntermediate {
		return nil, unsupported("MSVC's intermediate code, as /GL writes it")
	}
	sections, err := readCOFFSections(s, h.sectionsAt, h.sectionCount)
	if err != nil {
		return nil, err
	}
	o := &relocatable{source: s, format: "COFF object", abi: abi.Windows}
	o.contentEnd = h.sectionsAt + h.sectionCount*coffSectionSize
	if h.symbolsAt != 0 {
		o.contentEnd = max(o.contentEnd, coffSymbolsEnd(s, h.symbolsAt, h.symbolCount, h.symbolSize))
	}
	table := readCOFFSymbols(s, h.symbolsAt, h.symbolCount, h.symbolSize)
	for _, section := range sections {
		o.addCOFFSection(section, table.sectionName(section))
	}
	for _, symbol := range table.symbols {
		if symbol.section > len(sections) {
			return nil, damaged("the symbol %.64q is in a section that does not exist", symbol.name)
		}
		o.symbols = append(o.symbols, o.fromCOFFSymbol(symbol, sections))
	}
	for i, symbol := range table.symbols {
		if symbol.class == classWeakExternal && int(symbol.fallback) < len(o.symbols) && o.symbols[symbol.fallback].section >= 0 {
			o.symbols[i] = o.symbols[symbol.fallback]
			o.symbols[i].name = symbol.name
			o.symbols[i].binding = weakBinding
		}
	}
	return o, o.check()
}

func (o *relocatable) addCOFFSection(section pe.SectionHeader32, name string) {
	const alignmentShift, alignmentBits, usualAlignment = 20, 0xf, 16
	const isForLinker = 0x200 | 0x800 // it holds directives, or is to be removed
	in := inputSection{
		name:            name,
		offset:          uint64(section.PointerToRawData),
		size:            uint64(section.SizeOfRawData),
		alignment:       usualAlignment,
		relocationTable: coffRelocationTable(o.source, section),
		decode:          decodeCOFFRelocations,
	}
	exponent := section.Characteristics >> alignmentShift & alignmentBits
	if exponent > 0 {
		in.alignment = 1 << (exponent - 1)
	}
	switch {
	case in.offset == 0:
		in.class = zeroedSection
	case isCodeSection(section):
		in.class = codeSection
	case dwarfKind(name) != "":
		in.class = debuggingSection
		in.debug = newDebugSection(name, o.part(in.offset, in.size))
	case section.Characteristics&(isForLinker|pe.IMAGE_SCN_MEM_DISCARDABLE) != 0:
	case strings.HasPrefix(name, ".pdata"):
		in.class = unwindSection
	case section.Characteristics&pe.IMAGE_SCN_MEM_WRITE != 0:
		in.class = variableSection
	default:
		in.class = constantSection
	}
	if in.offset != 0 && in.size > 0 {
		o.contentEnd = max(o.contentEnd, in.offset+in.size)
	}
	o.contentEnd = max(o.contentEnd, in.relocationTable.End)
	o.sections = append(o.sections, in)
}

func coffRelocationTable(s source, section pe.SectionHeader32) Range {
	const countIsInFirst = 0x01000000
	start, count := uint64(section.PointerToRelocations), uint32(section.NumberOfRelocations)
	if count == 0 {
		return Range{}
	}
	if section.Characteristics&countIsInFirst != 0 {
		readAt(s, start, &count) // the first is of a type that changes nothing
	}
	return sized(start, coffRelocationSize*uint64(count))
}

func (o *relocatable) fromCOFFSymbol(from coffSymbol, sections []pe.SectionHeader32) inputSymbol {
	const commonAlignment = 32
	symbol := inputSymbol{name: from.name, section: from.section - 1, value: uint64(from.value)}
	if from.class == classExternal {
		symbol.binding = globalBinding
	}
	switch {
	case from.section > 0:
		symbol.isNamed = from.isNamed(sections[symbol.section])
	case from.section < 0, from.name == "":
		symbol.section = absoluteSymbol
	case from.class == classExternal && from.value > 0:
		return o.defineCommon(symbol, symbol.value, commonAlignment)
	default:
		symbol.section = undefinedSymbol
	}
	return symbol
}

// The types of relocation.
const (
	coffNothing = iota
	coffAddress64
	coffAddress32
	coffFromBase
	coffRelative     // and five more, for as many bytes between the field and the instruction's end
	coffLastRelative = coffRelative + 5
	coffSectionIndex = coffLastRelative + 1
	coffFromSection  = coffSectionIndex + 1
)

func decodeCOFFRelocations(table []byte) ([]relocation, error) {
	relocations := make([]relocation, 0, len(table)/coffRelocationSize)
	for order := binary.LittleEndian; len(table) >= coffRelocationSize; table = table[coffRelocationSize:] {
		r := relocation{offset: uint64(order.Uint32(table)), symbol: int(order.Uint32(table[4:]))}
		r.relocationKind = relocationKind{size: 4, addsContent: true}
		switch kind := int64(order.Uint16(table[8:])); {
		case kind == coffNothing, kind == coffSectionIndex:
			continue
		case kind == coffAddress64:
			r.size = wordSize
		case kind == coffAddress32:
		case kind == coffFromBase:
			r.origin = fromBase
		case kind <= coffLastRelative:
			r.origin = fromPlace
			r.addend = -int64(r.size) - (kind - coffRelative)
		case kind == coffFromSection:
			r.origin = fromSection
		default:
			return nil, fmt.Errorf("a relocation has the unknown type %d", kind)
		}
		relocations = append(relocations, r)
	}
	return relocations, nil
}
