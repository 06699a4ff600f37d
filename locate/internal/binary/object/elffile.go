package object

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// elfFile holds the headers of an ELF file. The reader of debug/elf will not do: it refuses files
// that Linux runs, and copies every name, which a small file can make fill the memory.
type elfFile struct {
	source
	header   elf.Header64
	programs []elf.Prog64
	sections []elfSection
	// sectionDamage says why there are no sections, although the header speaks of some.
	sectionDamage error
}

type elfSection struct {
	elf.Section64
	name string
}

func (s *elfSection) is(kind elf.SectionType) bool  { return elf.SectionType(s.Type) == kind }
func (s *elfSection) has(flag elf.SectionFlag) bool { return elf.SectionFlag(s.Flags)&flag != 0 }
func (s *elfSection) isInFile() bool                { return !s.is(elf.SHT_NOBITS) && !s.is(elf.SHT_NULL) }
func (s *elfSection) addresses() Range              { return sized(s.Addr, s.Size) }

// inFirstSection stands for a count or an index too large for the header, which the first section holds.
const inFirstSection = 0xffff

func readELF(s source) (*elfFile, error) {
	head := s.bytes(0, elfHeaderSize)
	if err := checkELFHead(head); err != nil {
		return nil, err
	}
	if len(head) < elfHeaderSize {
		return nil, damaged("it ends within its ELF header")
	}
	e := &elfFile{source: s, header: elfHeaderIn(head)}
	e.sections, e.sectionDamage = e.readSections()
	if e.is(elf.ET_REL) {
		return e, nil
	}
	count := uint64(e.header.Phnum)
	if count == inFirstSection && len(e.sections) > 0 {
		count = uint64(e.sections[0].Info)
	}
	switch {
	case count == 0:
		return nil, damaged("it has no program headers")
	case e.header.Phentsize != elfProgramSize:
		return nil, damaged("its program headers have a size of %d", e.header.Phentsize)
	case !s.holds(e.header.Phoff, count*elfProgramSize):
		return nil, damaged("it ends within its program headers")
	}
	e.programs = decodeAll[elf.Prog64](s.bytes(e.header.Phoff, count*elfProgramSize))
	return e, nil
}

func (e *elfFile) is(kind elf.Type) bool { return elf.Type(e.header.Type) == kind }

var errSectionsCut = errors.New("they lie past the end of the file")

func (e *elfFile) readSections() (sections []elfSection, err error) {
	var first elf.Section64
	switch {
	case e.header.Shoff == 0:
		return nil, nil
	case !readAt(e, e.header.Shoff, &first):
		return nil, errSectionsCut
	case e.header.Shentsize != elfSectionSize:
		return nil, fmt.Errorf("they have a size of %d", e.header.Shentsize)
	}
	count, namesIndex := uint64(e.header.Shnum), uint64(e.header.Shstrndx)
	if count == 0 {
		count = min(first.Size, maxFileSize)
	}
	if namesIndex == inFirstSection {
		namesIndex = uint64(first.Link)
	}
	if !e.holds(e.header.Shoff, count*elfSectionSize) {
		return nil, errSectionsCut
	}
	headers := decodeAll[elf.Section64](e.bytes(e.header.Shoff, count*elfSectionSize))
	if len(headers) == 0 {
		return nil, nil
	}
	if namesIndex >= uint64(len(headers)) {
		return nil, fmt.Errorf("their names are said to be in section %d of %d", namesIndex, count)
	}
	names := string(e.bytes(headers[namesIndex].Off, headers[namesIndex].Size))
	for _, header := range headers {
		sections = append(sections, elfSection{header, nameAt(names, uint64(header.Name))})
	}
	return sections, nil
}

// section returns the first section of a name, or nil.
func (e *elfFile) section(name string) *elfSection {
	i := slices.IndexFunc(e.sections, func(s elfSection) bool { return s.name == name })
	if i < 0 {
		return nil
	}
	return &e.sections[i]
}

// content returns what the file holds of a section, which may be nil.
func (e *elfFile) content(section *elfSection) []byte {
	if section == nil || !section.isInFile() {
		return nil
	}
	return e.bytes(section.Off, section.Size)
}

func (e *elfFile) programsOf(kind elf.ProgType) (programs []elf.Prog64) {
	for _, program := range e.programs {
		if elf.ProgType(program.Type) == kind {
			programs = append(programs, program)
		}
	}
	return programs
}

func (e *elfFile) segmentOf(program elf.Prog64) Segment {
	segment := e.segment(program.Vaddr, program.Off, program.Filesz)
	segment.MemorySize = min(max(program.Memsz, program.Filesz), ^program.Vaddr)
	segment.FileSize = min(segment.FileSize, segment.MemorySize)
	segment.IsExecutable = elf.ProgFlag(program.Flags)&elf.PF_X != 0
	segment.IsWritable = elf.ProgFlag(program.Flags)&elf.PF_W != 0
	return segment
}

// contentEnd lies past the end of a file that is cut short.
func (e *elfFile) contentEnd() uint64 {
	end := uint64(elfHeaderSize)
	include := func(offset, size uint64) {
		if size > 0 {
			end = max(end, min(offset, maxFileSize)+min(size, maxFileSize))
		}
	}
	include(e.header.Phoff, elfProgramSize*uint64(len(e.programs)))
	include(e.header.Shoff, elfSectionSize*uint64(len(e.sections)))
	if errors.Is(e.sectionDamage, errSectionsCut) {
		include(e.header.Shoff, elfSectionSize*uint64(max(e.header.Shnum, 1)))
	}
	for _, program := range e.programs {
		if elf.ProgType(program.Type) != elf.PT_NULL {
			include(program.Off, program.Filesz)
		}
	}
	for i, section := range e.sections {
		// The segments speak for what is loaded. The first header is unused, and patchelf may overwrite it.
		isLoaded := section.has(elf.SHF_ALLOC) && len(e.programs) > 0
		if section.isInFile() && !isLoaded && i > 0 {
			include(section.Off, section.Size)
		}
	}
	return end
}

// damage says what is wrong with a file that can be loaded all the same, or returns "".
func (e *elfFile) damage() string {
	switch end := e.contentEnd(); {
	case end > e.size:
		return cutShort(e.source, end)
	case e.sectionDamage != nil:
		return "its section headers are damaged: " + e.sectionDamage.Error()
	}
	return ""
}

// debugSection prepares to read a section that may be compressed.
func (e *elfFile) debugSection(section *elfSection) debugSection {
	var header elf.Chdr64
	if !section.has(elf.SHF_COMPRESSED) || !readAt(e, section.Off, &header) {
		return newDebugSection(section.name, e.part(section.Off, section.Size))
	}
	headerSize := min(uint64(binary.Size(header)), section.Size)
	unpack := unpackZlib
	if elf.CompressionType(header.Type) == elf.COMPRESS_ZSTD {
		unpack = unpackZstandard
	}
	return debugSection{dwarfKind(section.name), header.Size, e.part(section.Off+headerSize, section.Size-headerSize), unpack}
}
