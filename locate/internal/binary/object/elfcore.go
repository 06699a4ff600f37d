package object

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
)

// coreTables joins the Tables of the programs that are mapped in a dumped process. All comes from
// the dump: the files of the same names here may be others.
type coreTables struct {
	NoTables
	modules []*elfTables
}

// A mappedFile is a part of a process's memory that a file backed.
type mappedFile = span[string]

func loadCore(f *File, e *elfFile) (Image, error) {
	segments, err := e.dumpedSegments()
	if err != nil {
		return Image{}, err
	}
	files := e.mappedFiles()
	tables := &coreTables{modules: findModules(f, segments)}
	image := Image{Format: "core dump", ContentEnd: e.contentEnd(), ABI: abi.Linux, Segments: segments, Tables: tables, mapped: Mapped{}}
	for _, module := range tables.modules {
		image.IsFixed = image.IsFixed || module.is(elf.ET_EXEC)
		image.IsGo = image.IsGo || hasGoBuildInfo(module.memory)
		image.mapped[string(module.bytes(0, HeadSize))] = true
		extent := module.memory.Extent()
		path, isFile := lookUp(files, extent.Start)
		if isFile {
			image.origins = append(image.origins, span[Origin]{extent, Origin{File: path, Offset: extent.Start - module.bias}})
		}
	}
	image.Unread = cmp.Or(e.damage(), omittedCode(segments, files, tables.modules))
	return image, nil
}

func (e *elfFile) dumpedSegments() (segments Segments, err error) {
	for _, program := range e.programsOf(elf.PT_LOAD) {
		segments = append(segments, e.segmentOf(program))
	}
	slices.SortFunc(segments, func(a, b Segment) int { return cmp.Compare(a.Addr, b.Addr) })
	for i := 1; i < len(segments); i++ {
		if segments[i].Addr < segments[i-1].loaded().End {
			return nil, damaged("two of its segments overlap at %#x", segments[i].Addr)
		}
	}
	if len(segments) == 0 {
		return nil, damaged("it is a core dump without memory")
	}
	return segments, checkMappedSize(segments, e.source)
}

// mappedFiles reads the note NT_FILE, in order of address.
func (e *elfFile) mappedFiles() (files []mappedFile) {
	const fileNote, entrySize = 0x46494c45, 3 * wordSize
	programs := e.programsOf(elf.PT_NOTE)
	if len(programs) == 0 {
		return nil
	}
	for note := range notesIn(e.bytes(programs[0].Off, programs[0].Filesz)) {
		fields := cursor{data: note.content}
		count := fields.unsigned(wordSize)
		fields.take(wordSize) // the size of a page
		if note.kind != fileNote || note.owner != "CORE" || count > uint64(len(fields.data))/entrySize {
			continue
		}
		entries := decodeAll[struct{ Start, End, _ uint64 }](fields.take(int(count * entrySize)))
		paths := string(fields.data)
		for _, entry := range entries {
			files = append(files, mappedFile{Range{entry.Start, entry.End}, nameAt(paths, 0)})
			_, paths, _ = strings.Cut(paths, "\x00")
		}
	}
	sortSpans(files)
	return files
}

// findModules takes a mapping for the start of a program if it holds the headers of one. That also
// finds the vDSO, and what a packer unpacked.
func findModules(f *File, segments Segments) (modules []*elfTables) {
	for i := 0; i < len(segments); i++ {
		start := segments[i]
		e, err := readELF(source{start.Content, min(start.FileSize, pageSize)})
		if err != nil || len(e.programsOf(elf.PT_LOAD)) == 0 {
			continue
		}
		e.sections = nil
		loads := e.programsOf(elf.PT_LOAD)
		bias := start.Addr - (loads[0].Vaddr - loads[0].Off)
		end := loads[len(loads)-1].Vaddr + loads[len(loads)-1].Memsz + bias
		first := i
		for i+1 < len(segments) && segments[i+1].Addr < end && !startsAnother(segments[i+1], start) {
			i++
		}
		module := newELFTables(f, e, segments[first:i+1], bias)
		module.debugFile = func() *elfFile { return e }
		if !module.isMappedAsData() {
			modules = append(modules, module)
		}
	}
	return modules
}

// isMappedAsData reports whether the dump has bytes where the program's code belongs, and none may run.
func (t *elfTables) isMappedAsData() bool {
	return len(t.memory.Executable()) == 0 && slices.ContainsFunc(t.programsOf(elf.PT_LOAD), func(program elf.Prog64) bool {
		return t.segmentOf(program).IsExecutable && t.memory.at(program.Vaddr+t.bias) != nil
	})
}

// startsAnother tells the headers of another program from a further mapping of the same first page.
func startsAnother(segment, start Segment) bool {
	head, _ := readHead(segment.Content)
	own, _ := readHead(start.Content)
	return isELF(head) && !slices.Equal(head, own)
}

// omittedCode names what the dump lacks and may be code. Linux lists each mapping that it leaves
// out, with its permissions. gdb does not, so there only a program's own headers tell.
func omittedCode(segments Segments, files []mappedFile, modules []*elfTables) string {
	var omitted []uint64
	for _, segment := range segments {
		const systemCallPage = 0xffffffffff600000 // which the kernel only pretends to map
		if segment.IsExecutable && segment.FileSize < segment.MemorySize && segment.Addr != systemCallPage {
			omitted = append(omitted, segment.held().End)
		}
	}
	isProgram := map[string]bool{}
	for _, module := range modules {
		path, _ := lookUp(files, module.memory[0].Addr)
		isProgram[path] = true
		for _, program := range module.programsOf(elf.PT_LOAD) {
			addr := program.Vaddr + module.bias
			_, isMapped := lookUp(files, addr)
			if module.segmentOf(program).IsExecutable && segments.around(addr) == nil && (isMapped || len(files) == 0) {
				omitted = append(omitted, addr)
			}
		}
	}
	slices.Sort(omitted)
	for _, file := range files {
		if !isProgram[file.value] && segments.around(file.Start) == nil {
			omitted = append(omitted, file.Start)
		}
	}
	if len(omitted) == 0 {
		return ""
	}
	return "the dump leaves out what was mapped from " + listPlaces(omitted, files) +
		"; inspect those files, or dump with 0x3f in /proc/PID/coredump_filter"
}

func listPlaces(addresses []uint64, files []mappedFile) string {
	const maxListed = 5
	var places []string
	isListed := map[string]bool{}
	for _, addr := range addresses {
		path, _ := lookUp(files, addr)
		place := cmp.Or(path, fmt.Sprintf("%#x", addr))
		if !isListed[place] {
			places = append(places, place)
			isListed[place] = true
		}
	}
	if len(places) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(places[:maxListed], ", "), len(places)-maxListed)
	}
	return strings.Join(places, ", ")
}

func (t *coreTables) Symbols() ([]Symbol, error) { return fromAll(t, (*elfTables).Symbols) }

func (t *coreTables) FunctionBounds() ([]Function, error) {
	return fromAll(t, (*elfTables).FunctionBounds)
}

func fromAll[T any](t *coreTables, read func(*elfTables) ([]T, error)) (all []T, first error) {
	for _, module := range t.modules {
		some, err := read(module)
		all = append(all, some...)
		first = cmp.Or(first, err)
	}
	return all, first
}

// Imports ignores damage: a dump may hold a program's headers and not its tables.
func (t *coreTables) Imports() (map[uint64]string, error) {
	all := map[uint64]string{}
	for _, module := range t.modules {
		some, _ := module.Imports()
		maps.Copy(all, some)
	}
	return all, nil
}

// Exports leaves out the clocks, so that a call of one is known by its name as it is in a program.
func (t *coreTables) Exports() (map[string]uint64, error) {
	all := map[string]uint64{}
	for _, module := range slices.Backward(t.modules) { // the program comes first, and wins
		some, _ := module.Exports()
		maps.Copy(all, some)
	}
	for name := range abi.Linux.Clocks {
		delete(all, name)
	}
	return all, nil
}

func (t *coreTables) Relocations(visit func(slot, addr uint64)) (err error) {
	for _, module := range t.modules {
		err = errors.Join(err, module.Relocations(visit))
	}
	return err
}

func (t *coreTables) GoLineTable() (table []byte, textStart uint64, err error) {
	for _, module := range t.modules {
		if hasGoBuildInfo(module.memory) {
			return module.GoLineTable()
		}
	}
	return nil, 0, nil
}
