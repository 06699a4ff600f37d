package object

import "github.com/pinspot/pinspot/locate/internal/binary/abi"

// A relocatable is an object file, in terms that neither ELF nor COFF owns.
type relocatable struct {
	source
	member     string // its name in a static library
	format     string
	abi        *abi.ABI
	contentEnd uint64
	sections   []inputSection
	symbols    []inputSymbol
}

// A sectionClass says where a section is laid out.
type sectionClass uint8

const (
	ignoredSection sectionClass = iota
	codeSection
	constantSection
	unwindSection
	variableSection
	zeroedSection
	debuggingSection
)

type inputSection struct {
	name                    string
	class                   sectionClass
	offset, size, alignment uint64
	debug                   debugSection

	// The file has the section's relocations in relocationTable, and decode understands them.
	relocationTable Range
	decode          func(table []byte) ([]relocation, error)

	// addr is given by the linker. For debug information it counts from the first section of that kind.
	addr uint64
}

// The places of a symbol that is in no section.
const (
	undefinedSymbol = -1
	absoluteSymbol  = -2
)

// A binding says how well a symbol serves other members. Of two definitions the higher counts.
type binding uint8

const (
	localBinding binding = iota
	weakBinding
	globalBinding
)

type inputSymbol struct {
	name        string
	section     int // an index, undefinedSymbol or absoluteSymbol
	value, size uint64
	binding     binding
	isNamed     bool // it is a function or a variable, and no label or section's name
}

// defineCommon gives a section of its own to a variable that the compiler left to the linker.
func (o *relocatable) defineCommon(symbol inputSymbol, size, alignment uint64) inputSymbol {
	o.sections = append(o.sections, inputSection{name: "COMMON", class: zeroedSection, size: size, alignment: alignment})
	return inputSymbol{name: symbol.name, section: len(o.sections) - 1, size: size, binding: weakBinding, isNamed: true}
}

// check refuses what cannot be linked, and bounds the cost of what can by the size of the file.
func (o *relocatable) check() error {
	if o.contentEnd > o.size {
		return damaged("%s", cutShort(o.source, o.contentEnd))
	}
	var stored uint64
	for _, section := range o.sections {
		stored += section.relocationTable.Size()
		if section.class != ignoredSection && section.class != zeroedSection {
			stored += section.size
		}
		if stored > o.size {
			return damaged("its sections overlap")
		}
	}
	for i, symbol := range o.symbols {
		if symbol.section >= len(o.sections) {
			return damaged("symbol %d is in a section that does not exist", i)
		}
		if symbol.name == "__gnu_lto_slim" {
			return unsupported("GCC's intermediate code, as -flto writes it")
		}
	}
	return nil
}

// A relocation puts the distance from an origin to a symbol, plus an addend, into a section.
type relocation struct {
	relocationKind
	offset uint64
	symbol int
	addend int64
}

type relocationKind struct {
	size        uint8 // in bytes; 0 for one that changes nothing
	origin      origin
	throughSlot bool // it leads to a slot that holds the symbol's address
	addsContent bool // the section holds a further addend
}

type origin uint8

const (
	fromZero origin = iota
	fromPlace
	fromBase
	fromSection
)
