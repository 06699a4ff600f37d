package object

import (
	"debug/elf"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

func (e *elfFile) asObject() (*relocatable, error) {
	if e.damage() != "" {
		return nil, damaged("%s", e.damage())
	}
	if len(e.sections) == 0 {
		return nil, damaged("it is an object file without sections")
	}
	o := &relocatable{source: e.source, format: "ELF object", abi: abi.Linux, contentEnd: e.contentEnd()}
	if e.section(".gnu.linkonce.this_module") != nil {
		o.format = "Linux kernel module"
	}
	for i := range e.sections {
		o.sections = append(o.sections, e.inputSection(&e.sections[i]))
	}
	var largeIndexes []uint32
	for _, section := range e.sections {
		switch {
		case section.is(elf.SHT_SYMTAB_SHNDX) && largeIndexes == nil:
			largeIndexes = decodeAll[uint32](e.content(&section))
		case section.is(elf.SHT_REL), section.is(compactRelocations):
			return nil, unsupported("an object file with relocations of type " + elf.SectionType(section.Type).String())
		case !section.is(elf.SHT_RELA): //nolint:misspell // ELF's name
		case uint64(section.Info) >= uint64(len(o.sections)):
			return nil, damaged("%q relocates a section that does not exist", section.name)
		default:
			o.sections[section.Info].relocationTable = sized(section.Off, section.Size)
		}
	}
	symbols, err := e.fullSymbols()
	if err != nil {
		return nil, damaged("%w", err)
	}
	for i, symbol := range symbols {
		section := int(symbol.Shndx)
		if symbol.Shndx == inFirstSection && i < len(largeIndexes) {
			section = int(largeIndexes[i])
		}
		o.symbols = append(o.symbols, o.fromELFSymbol(symbol, section))
	}
	return o, o.check()
}

// compactRelocations is LLVM's SHT_CREL.
const compactRelocations elf.SectionType = 0x40000014

func (e *elfFile) inputSection(section *elfSection) inputSection {
	in := inputSection{name: section.name, offset: section.Off, size: section.Size, alignment: section.Addralign, decode: decodeELFRelocations}
	switch isLoaded := section.has(elf.SHF_ALLOC); {
	case !section.isInFile() && isLoaded:
		in.class = zeroedSection
	case !section.isInFile():
	case section.has(elf.SHF_EXECINSTR):
		in.class = codeSection
	case section.name == ".eh_frame":
		in.class = unwindSection
	case isLoaded && section.has(elf.SHF_WRITE) && !strings.HasPrefix(section.name, ".data.rel.ro"):
		in.class = variableSection
	case isLoaded:
		in.class = constantSection
	case dwarfKind(section.name) != "":
		in.class = debuggingSection
		in.debug = e.debugSection(section)
	}
	return in
}

func (o *relocatable) fromELFSymbol(from elfSymbol, section int) inputSymbol {
	const largeCommon elf.SectionIndex = 0xff02
	symbol := inputSymbol{section: section, value: from.Value, size: from.Size, binding: weakBinding}
	symbol.name, _, _ = strings.Cut(from.name, "@")
	switch elf.ST_BIND(from.Info) {
	case elf.STB_LOCAL:
		symbol.binding = localBinding
	case elf.STB_GLOBAL:
		symbol.binding = globalBinding
	}
	isVariable := from.kind() == elf.STT_OBJECT || from.kind() == elf.STT_TLS
	symbol.isNamed = from.isFunction() || isVariable || symbol.binding != localBinding
	// Linux names the padding before each function.
	symbol.isNamed = symbol.isNamed && !strings.HasPrefix(symbol.name, "__pfx_")

	switch index := elf.SectionIndex(from.Shndx); {
	case index == elf.SHN_UNDEF && symbol.name != "":
		symbol.section = undefinedSymbol
	case index == elf.SHN_COMMON, index == largeCommon:
		return o.defineCommon(symbol, from.Size, from.Value)
	case index == elf.SHN_UNDEF, elf.SHN_LORESERVE <= index && index < elf.SHN_XINDEX:
		symbol.section = absoluteSymbol
	}
	return symbol
}

// The image's base stands for the offset table and for a thread's storage too: all that matters is
// that different variables get different offsets.
var elfRelocations = map[elf.R_X86_64]relocationKind{
	elf.R_X86_64_NONE:         {},
	elf.R_X86_64_TLSDESC_CALL: {},
	elf.R_X86_64_SIZE32:       {},
	elf.R_X86_64_SIZE64:       {},

	elf.R_X86_64_64:  {size: 8},
	elf.R_X86_64_32:  {size: 4},
	elf.R_X86_64_32S: {size: 4},
	elf.R_X86_64_16:  {size: 2},
	elf.R_X86_64_8:   {size: 1},

	elf.R_X86_64_PC64:    {size: 8, origin: fromPlace},
	elf.R_X86_64_PC32:    {size: 4, origin: fromPlace},
	elf.R_X86_64_PLT32:   {size: 4, origin: fromPlace},
	elf.R_X86_64_PC16:    {size: 2, origin: fromPlace},
	elf.R_X86_64_PC8:     {size: 1, origin: fromPlace},
	elf.R_X86_64_GOTPC64: {size: 8, origin: fromPlace},
	elf.R_X86_64_GOTPC32: {size: 4, origin: fromPlace},

	elf.R_X86_64_GOTOFF64: {size: 8, origin: fromBase},
	elf.R_X86_64_PLTOFF64: {size: 8, origin: fromBase},
	elf.R_X86_64_DTPOFF64: {size: 8, origin: fromBase},
	elf.R_X86_64_TPOFF64:  {size: 8, origin: fromBase},
	elf.R_X86_64_DTPOFF32: {size: 4, origin: fromBase},
	elf.R_X86_64_TPOFF32:  {size: 4, origin: fromBase},

	elf.R_X86_64_GOT64:      {size: 8, origin: fromBase, throughSlot: true},
	elf.R_X86_64_GOTPLT64:   {size: 8, origin: fromBase, throughSlot: true},
	elf.R_X86_64_GOT32:      {size: 4, origin: fromBase, throughSlot: true},
	elf.R_X86_64_GOTPCREL64: {size: 8, origin: fromPlace, throughSlot: true},

	elf.R_X86_64_GOTPCREL:        nearSlot,
	elf.R_X86_64_GOTPCRELX:       nearSlot,
	elf.R_X86_64_REX_GOTPCRELX:   nearSlot,
	elf.R_X86_64_GOTTPOFF:        nearSlot,
	elf.R_X86_64_TLSGD:           nearSlot,
	elf.R_X86_64_TLSLD:           nearSlot,
	elf.R_X86_64_GOTPC32_TLSDESC: nearSlot,
	// GOTPCRELX, GOTTPOFF and GOTPC32_TLSDESC again, for each of APX's longer encodings.
	43: nearSlot, 44: nearSlot, 45: nearSlot, 46: nearSlot, 47: nearSlot, 48: nearSlot, 49: nearSlot, 50: nearSlot, 51: nearSlot,
}

var nearSlot = relocationKind{size: 4, origin: fromPlace, throughSlot: true}

func decodeELFRelocations(table []byte) ([]relocation, error) {
	relocations := make([]relocation, 0, len(table)/elfRelocationSize)
	for r := range relocationsIn(table) {
		kind, known := elfRelocations[elf.R_X86_64(elf.R_TYPE64(r.Info))]
		if !known {
			return nil, fmt.Errorf("a relocation has the unknown type %d", elf.R_TYPE64(r.Info))
		}
		relocations = append(relocations, relocation{kind, r.Off, int(elf.R_SYM64(r.Info)), r.Addend})
	}
	return relocations, nil
}
