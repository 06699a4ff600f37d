package object

import (
	"bufio"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

// elfTables reads the Tables of an ELF file.
type elfTables struct {
	file      *File
	elf       *elf.File
	debugFile func() *elf.File // the one that holds the DWARF and the full symbol table
}

func loadELF(f *File, r io.ReaderAt) (Image, error) {
	if err := CheckHeader(r); err != nil {
		return Image{}, err
	}
	parsed, err := parseWithSections(r)
	if err != nil {
		f.warn("section headers", err)
		parsed, err = elf.NewFile(withoutSections{r})
	}
	if err != nil {
		return Image{}, fmt.Errorf("damaged ELF headers: %w", err)
	}
	tables := &elfTables{file: f, elf: parsed}
	tables.debugFile = sync.OnceValue(tables.findDebugFile)
	return Image{
		ABI:      abi.Linux,
		Segments: tables.segments(),
		Entry:    parsed.Entry,
		IsLinked: parsed.Type == elf.ET_EXEC || parsed.Type == elf.ET_DYN,
		IsFixed:  parsed.Type == elf.ET_EXEC,
		IsGo:     parsed.Section(".go.buildinfo") != nil,
		Code:     tables.codeSections(),
		Data:     tables.dataSections(),
		Tables:   tables,
	}, nil
}

func parseWithSections(r io.ReaderAt) (*elf.File, error) {
	if err := checkExpansion(r); err != nil {
		return nil, err
	}
	return elf.NewFile(r)
}

func (t *elfTables) segments() (segments Segments) {
	for _, header := range t.elf.Progs {
		if header.Type != elf.PT_LOAD {
			continue
		}
		segments = append(segments, Segment{
			Addr:         header.Vaddr,
			Offset:       header.Off,
			Content:      header,
			FileSize:     header.Filesz,
			MemorySize:   header.Memsz,
			IsExecutable: header.Flags&elf.PF_X != 0,
			IsWritable:   header.Flags&elf.PF_W != 0,
		})
	}
	return segments
}

func (t *elfTables) codeSections() (ranges []Range) {
	for _, section := range t.elf.Sections {
		if section.Type == elf.SHT_PROGBITS && section.Flags&elf.SHF_EXECINSTR != 0 {
			ranges = append(ranges, Range{section.Addr, section.Addr + section.Size})
		}
	}
	return ranges
}

func (t *elfTables) dataSections() (ranges []Range) {
	for _, name := range []string{".data", ".data.rel.ro", ".rodata", ".got"} {
		if section := t.elf.Section(name); section != nil {
			ranges = append(ranges, Range{section.Addr, section.Addr + section.Size})
		}
	}
	return ranges
}

func sectionData(section *elf.Section) ([]byte, error) {
	if section.Size > maxSectionSize {
		return nil, fmt.Errorf("section %s is larger than %d bytes", section.Name, maxSectionSize)
	}
	return section.Data()
}

func (t *elfTables) IsStub(addr uint64) bool {
	for _, section := range t.elf.Sections {
		if addr-section.Addr < section.Size && section.Flags&elf.SHF_EXECINSTR != 0 {
			return strings.HasPrefix(section.Name, ".plt") || section.Name == ".iplt"
		}
	}
	return false
}

func (t *elfTables) Interpreter() string {
	const maxPath = 4096
	for _, header := range t.elf.Progs {
		if header.Type == elf.PT_INTERP {
			path, _ := bufio.NewReader(io.LimitReader(header.Open(), maxPath)).ReadString(0)
			return strings.TrimSuffix(path, "\x00")
		}
	}
	return ""
}

func (t *elfTables) FunctionBounds() ([]Range, error) { return unwindRanges(t.UnwindTable()) }

// UnwindTable does without section headers as the unwinder does.
func (t *elfTables) UnwindTable() (table []byte, addr uint64) {
	if section := t.elf.Section(".eh_frame"); section != nil {
		return t.file.Read(section.Addr, section.Size), section.Addr
	}
	const indexStartSize = 12 // a version, three encodings, and the pointer to the table
	for _, header := range t.elf.Progs {
		if header.Type != elf.PT_GNU_EH_FRAME {
			continue
		}
		index := cursor{data: t.file.Read(header.Vaddr, indexStartSize), addr: header.Vaddr}
		encoding := index.take(4)[1]
		addr = index.pointer(encoding)
		if !index.failed {
			return t.file.Read(addr, maxSectionSize), addr
		}
	}
	return nil, 0
}

func (t *elfTables) GoLineTable() (table []byte, textStart uint64, err error) {
	section := cmp.Or(t.elf.Section(".gopclntab"), t.elf.Section(".data.rel.ro.gopclntab"))
	if section == nil {
		return nil, 0, nil
	}
	table, err = sectionData(section)
	if err != nil || len(table) < goTableHeaderSize {
		return table, 0, err
	}
	return table, t.goTextStart(table), nil
}

// goTextStart finds runtime.text, which follows some C code when an external linker was used.
func (t *elfTables) goTextStart(table []byte) uint64 {
	const inModuleData, inTableHeader = 176, 24 // since Go 1.26, and before
	word := table[inTableHeader:]
	if module := t.elf.Section(".go.module"); module != nil {
		word = t.file.Read(module.Addr+inModuleData, 8)
	}
	text := t.elf.Section(".text")
	if start := binary.LittleEndian.Uint64(word); start-text.Addr < text.Size {
		return start
	}
	return text.Addr
}
