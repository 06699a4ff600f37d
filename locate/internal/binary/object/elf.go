package object

import (
	"debug/elf"
	"io"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

// maxPrograms is as many program headers as Linux takes.
const maxPrograms = 65536 / elfProgramSize

func loadELF(f *File, s source) (Image, error) {
	e, err := readELF(s)
	switch {
	case err != nil:
		return Image{}, err
	case e.is(elf.ET_REL):
		return linkOne(e.asObject())
	case e.is(elf.ET_CORE):
		return loadCore(f, e)
	}
	return loadLinked(f, e, e.pagesOf)
}

// loadMapped leaves the segments as the headers give them, since the process knows its own pages.
func loadMapped(f *File, r io.ReaderAt) (Image, error) {
	if err := CheckHeader(r); err != nil {
		return Image{}, err
	}
	e, err := readELF(measure(r))
	if err != nil {
		return Image{}, err
	}
	return loadLinked(f, e, e.segmentOf)
}

func loadLinked(f *File, e *elfFile, segmentOf func(elf.Prog64) Segment) (Image, error) {
	if len(e.programs) > maxPrograms {
		return Image{}, damaged("it has %d program headers", len(e.programs))
	}
	if e.sectionDamage != nil {
		f.warn("section headers", e.sectionDamage)
	}
	var segments Segments
	for _, program := range e.programsOf(elf.PT_LOAD) {
		segments = segments.overlaid(segmentOf(program))
	}
	image := Image{
		Format:     e.format(),
		ContentEnd: e.contentEnd(),
		Damage:     e.damage(),
		ABI:        abi.Linux,
		Segments:   segments,
		Entry:      e.header.Entry,
		IsLinked:   true,
		IsFixed:    e.is(elf.ET_EXEC),
		IsGo:       e.section(".go.buildinfo") != nil || len(e.sections) == 0 && hasGoBuildInfo(segments),
		Code:       e.codeRanges(),
		Data:       e.dataSections(),
		Tables:     newELFTables(f, e, segments, 0),
	}
	isCut := func(program elf.Prog64) bool { return program.Filesz > 0 && !e.holds(program.Off, program.Filesz) }
	if slices.ContainsFunc(e.programsOf(elf.PT_LOAD), isCut) {
		image.Unread = image.Damage
	}
	if e.isDebugFile(segments) {
		image.Format = "ELF debug file"
		image.IsLinked = false
	}
	return image, nil
}

// pagesOf widens an executable segment to whole pages, since Linux maps no less.
func (e *elfFile) pagesOf(program elf.Prog64) Segment {
	segment := e.segmentOf(program)
	before := program.Vaddr % pageSize
	if !segment.IsExecutable || segment.FileSize == 0 || before != program.Off%pageSize {
		return segment
	}
	program.Vaddr -= before
	program.Off -= before
	program.Filesz = before + segment.FileSize
	program.Memsz = before + segment.MemorySize
	isRestCleared := segment.IsWritable && program.Memsz > program.Filesz
	if !isRestCleared {
		program.Filesz = min(roundUp(program.Filesz, pageSize), e.size-program.Off)
	}
	return e.segmentOf(program)
}

func (e *elfFile) format() string {
	if e.is(elf.ET_DYN) && e.header.Entry == 0 {
		return "ELF library"
	}
	if e.is(elf.ET_DYN) && len(e.programsOf(elf.PT_INTERP)) == 0 {
		return "ELF program or library"
	}
	return "ELF program"
}

// isDebugFile reports whether the file is what objcopy --only-keep-debug leaves, and cannot run.
func (e *elfFile) isDebugFile(segments Segments) bool {
	text := e.section(".text")
	if text == nil || text.isInFile() {
		return false
	}
	isLoaded := func(dynamic elf.Prog64) bool { return segments.at(dynamic.Vaddr) != nil }
	return !slices.ContainsFunc(e.programsOf(elf.PT_DYNAMIC), isLoaded) && !e.givesEntry()
}

// givesEntry reports whether the file holds code where the program starts. In a debug file, other
// sections take its place.
func (e *elfFile) givesEntry() bool {
	return e.header.Entry != 0 && slices.ContainsFunc(e.programsOf(elf.PT_LOAD), func(program elf.Prog64) bool {
		return e.segmentOf(program).Holds(e.header.Entry)
	})
}

// codeRanges returns the sections of code if they account for the entry point, or else the segments.
func (e *elfFile) codeRanges() (ranges []Range) {
	for _, section := range e.sections {
		if section.is(elf.SHT_PROGBITS) && section.has(elf.SHF_EXECINSTR) {
			ranges = append(ranges, section.addresses())
		}
	}
	if slices.ContainsFunc(ranges, func(code Range) bool { return e.header.Entry == 0 || code.Contains(e.header.Entry) }) {
		return ranges
	}
	for _, program := range e.programsOf(elf.PT_LOAD) {
		segment := e.segmentOf(program)
		if segment.IsExecutable {
			ranges = append(ranges, segment.held())
		}
	}
	return ranges
}

func (e *elfFile) dataSections() (ranges []Range) {
	for _, name := range []string{".data", ".data.rel.ro", ".rodata", ".got"} {
		section := e.section(name)
		if section != nil {
			ranges = append(ranges, section.addresses())
		}
	}
	return ranges
}
