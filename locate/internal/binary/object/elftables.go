package object

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// elfTables reads the Tables of a linked ELF file. What bears on the verdict comes from the
// segments, as it does for the system: sections may be missing, or lie.
type elfTables struct {
	*elfFile
	file   *File
	memory Segments
	bias   uint64 // added to the file's addresses, where a dump holds it

	dynamic   func() map[elf.DynTag]uint64
	stubs     func() []Range
	debugFile func() *elfFile // the one that holds the DWARF and the full symbol table
}

func newELFTables(f *File, e *elfFile, memory Segments, bias uint64) *elfTables {
	t := &elfTables{elfFile: e, file: f, memory: memory, bias: bias}
	t.dynamic = sync.OnceValue(t.readDynamic)
	t.stubs = sync.OnceValue(t.findStubs)
	t.debugFile = sync.OnceValue(t.findDebugFile)
	return t
}

func (t *elfTables) IsStub(addr uint64) bool {
	return slices.ContainsFunc(t.stubs(), func(stubs Range) bool { return stubs.Contains(addr) })
}

// findStubs checks the sections' names against their code, since no analysis looks inside a stub.
func (t *elfTables) findStubs() (stubs []Range) {
	for _, name := range []string{".plt", ".plt.got", ".plt.sec", ".plt.bnd", ".iplt"} {
		section := t.section(name)
		if section != nil && onlyPassesCallsOn(t.memory.Read(section.Addr, section.Size), section.Addr) {
			stubs = append(stubs, section.addresses())
		}
	}
	return stubs
}

func onlyPassesCallsOn(code []byte, start uint64) bool {
	for offset := 0; offset < len(code); {
		in, err := x86.Decode(code[offset:], start+uint64(offset))
		isPlain := in.Class == x86.Plain || in.Class == x86.Padding
		if err != nil || !isPlain || in.Flow == x86.Call || in.Flow == x86.IndirectCall || in.Flow == x86.Branch {
			return false
		}
		offset += int(in.Len)
	}
	return len(code) > 0
}

func (t *elfTables) Interpreter() string {
	for _, program := range t.programsOf(elf.PT_INTERP) {
		path, _, _ := strings.Cut(string(t.bytes(program.Off, min(program.Filesz, maxName))), "\x00")
		return path
	}
	return ""
}

func (t *elfTables) FunctionBounds() ([]Function, error) { return unwindRanges(t.UnwindTable()) }

// UnwindTable goes by the index as the unwinder does, and by the section where there is none.
func (t *elfTables) UnwindTable() (table []byte, addr uint64) {
	const indexStartSize = 12 // a version, three encodings, and the pointer to the table
	section := t.section(".eh_frame")
	for _, program := range t.programsOf(elf.PT_GNU_EH_FRAME) {
		indexAt := program.Vaddr + t.bias
		index := cursor{data: t.memory.Read(indexAt, indexStartSize), addr: indexAt}
		encoding := index.take(4)[1]
		addr = index.pointer(encoding)
		if !index.failed && (section == nil || !section.addresses().Contains(addr)) {
			return t.memory.Read(addr, maxSectionSize), addr
		}
	}
	if section == nil {
		return nil, 0
	}
	return t.memory.Read(section.Addr, section.Size), section.Addr
}

func (t *elfTables) GoLineTable() (table []byte, textStart uint64, err error) {
	section := cmp.Or(t.section(".gopclntab"), t.section(".data.rel.ro.gopclntab"))
	if section == nil {
		if hasGoBuildInfo(t.memory) {
			table, textStart = findGoTable(t.memory)
		}
		return table, textStart, nil
	}
	table = t.content(section)
	if len(table) < goTableHeaderSize {
		return table, 0, nil
	}
	return table, t.goTextStart(table), nil
}

// goTextStart finds runtime.text, which follows some C code when an external linker was used.
func (t *elfTables) goTextStart(table []byte) uint64 {
	const inTableHeader = 24 // before Go 1.26
	start := binary.LittleEndian.Uint64(table[inTableHeader:])
	module := t.section(".go.module")
	if module != nil {
		word := cursor{data: t.memory.Read(module.Addr+goTextAt, wordSize)}
		start = word.unsigned(wordSize)
	}
	text := t.section(".text")
	if text == nil || text.addresses().Contains(start) {
		return start
	}
	return text.Addr
}
