package object_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
)

// An elfEditor changes the headers of a file in place.
type elfEditor struct {
	content  []byte
	parsed   *elf.File
	header   elf.Header64
	programs []elf.Prog64
	sections []elf.Section64
}

func editELF(t *testing.T, content []byte, change func(*elfEditor)) []byte {
	e := &elfEditor{content: bytes.Clone(content), parsed: sectionsOf(t, content)}
	e.programs = make([]elf.Prog64, len(e.parsed.Progs))
	e.sections = make([]elf.Section64, len(e.parsed.Sections))
	programsAt, sectionsAt := binary.LittleEndian.Uint64(content[32:]), binary.LittleEndian.Uint64(content[40:])
	each := func(code func([]byte, binary.ByteOrder, any) (int, error)) {
		for at, part := range map[uint64]any{0: &e.header, programsAt: e.programs, sectionsAt: e.sections} {
			if _, err := code(e.content[at:], binary.LittleEndian, part); err != nil {
				t.Fatal(err)
			}
		}
	}
	each(binary.Decode)
	change(e)
	each(binary.Encode)
	return e.content
}

func (e *elfEditor) section(name string) *elf.Section64 {
	return &e.sections[slices.Index(e.parsed.Sections, e.parsed.Section(name))]
}

func (e *elfEditor) code() *elf.Prog64 {
	return &e.programs[slices.IndexFunc(e.programs, func(p elf.Prog64) bool { return p.Flags&uint32(elf.PF_X) != 0 })]
}

func TestWhatLinuxRunsIsRead(t *testing.T) {
	whole := probe(t, "gcc -O2")
	start := function(t, parse(t, whole), "probe").Start
	for name, change := range map[string]func(*elfEditor){
		"32-bit class":      func(e *elfEditor) { e.header.Ident[elf.EI_CLASS] = byte(elf.ELFCLASS32) },
		"big-endian":        func(e *elfEditor) { e.header.Ident[elf.EI_DATA] = byte(elf.ELFDATA2MSB) },
		"junk identity":     func(e *elfEditor) { copy(e.header.Ident[elf.EI_CLASS:], "............") },
		"junk version":      func(e *elfEditor) { e.header.Version, e.header.Ehsize, e.header.Flags = 77, 77, 77 },
		"no sections":       func(e *elfEditor) { e.header.Shoff, e.header.Shnum = 0, 0 },
		"sections far away": func(e *elfEditor) { e.header.Shoff = 1 << 63 },
		"too many sections": func(e *elfEditor) { e.header.Shnum = 0xfff0 },
		"empty sections":    func(e *elfEditor) { clear(e.sections) },
		"short text":        func(e *elfEditor) { e.section(".text").Size = e.header.Entry + 1 - e.section(".text").Addr },
		"text as data":      func(e *elfEditor) { e.section(".text").Flags = uint64(elf.SHF_ALLOC) },
		"text as absent":    func(e *elfEditor) { e.section(".text").Type = uint32(elf.SHT_NOBITS) },
		"text as stubs":     func(e *elfEditor) { e.section(".text").Name, e.section(".plt").Name = e.section(".plt").Name, 0 },
		"hidden imports":    func(e *elfEditor) { e.section(".dynsym").Size, e.section(".rela.plt").Size = 0, 0 },
		"code past the segment's end": func(e *elfEditor) {
			e.header.Shoff = 0
			e.code().Filesz = start - e.code().Vaddr
			e.code().Memsz = e.code().Filesz
		},
	} {
		t.Run(name, func(t *testing.T) {
			content := editELF(t, whole, change)
			if err := exec.Command(write(t, "changed", content)).Run(); err != nil {
				t.Fatalf("Linux does not run it: %v", err)
			}
			wantProbe(t, content)
		})
	}
}

func TestOverwrittenFirstSectionIsNoDamage(t *testing.T) {
	unread := parse(t, editELF(t, probe(t, "gcc -O2"), func(e *elfEditor) {
		e.sections[0] = elf.Section64{Type: uint32(elf.SHT_DYNAMIC), Off: 1 << 30, Size: 208}
	})).Unread()
	if unread != "" {
		t.Error(unread)
	}
}

func TestLaterSegmentReplacesEarlier(t *testing.T) {
	wantProbe(t, editELF(t, probe(t, "gcc -O2"), func(e *elfEditor) {
		decoy := &e.programs[slices.IndexFunc(e.programs, func(p elf.Prog64) bool { return p.Type == uint32(elf.PT_INTERP) })]
		*decoy = *e.code()
		decoy.Off = 0
	}))
}

func TestDynamicTablesAgreeWithTheSections(t *testing.T) {
	for _, path := range []string{
		testenv.Program(t, "gcc"),
		write(t, "old.so", probe(t, "gcc -O2 -shared -fPIC -Wl,--hash-style=sysv")),
		write(t, "new.so", probe(t, "gcc -O2 -shared -fPIC -Wl,--hash-style=gnu")),
	} {
		content := read(t, path)
		symbols, err := sectionsOf(t, content).DynamicSymbols()
		if err != nil {
			t.Fatal(err)
		}
		file := parse(t, content)
		imports := slices.Collect(maps.Values(file.Imports()))
		for _, symbol := range symbols {
			switch isDefined := symbol.Section != elf.SHN_UNDEF; {
			case elf.ST_TYPE(symbol.Info) != elf.STT_FUNC:
			case isDefined && file.Exports()[symbol.Name] != symbol.Value, !isDefined && !slices.Contains(imports, symbol.Name):
				t.Errorf("%s lacks %s", path, symbol.Name)
			}
		}
	}
}

func TestPackedRelocationsGiveTheSamePointers(t *testing.T) {
	named := func(command string) (names []string) {
		file := parse(t, probe(t, command))
		for _, addr := range file.Pointers() {
			names = append(names, file.Describe(addr))
		}
		slices.Sort(names)
		return names
	}
	plain, packed := named("gcc -O2 -pie -fPIE"), named("gcc -O2 -pie -fPIE -Wl,-z,pack-relative-relocs")
	if len(plain) < 2 || !slices.Equal(plain, packed) {
		t.Errorf("got %q, want %q", packed, plain)
	}
}

func TestDebugFileHoldsNothingToRead(t *testing.T) {
	for _, command := range []string{"gcc -g -O2", "mingw -g -O2"} {
		path := write(t, "debug", probe(t, command))
		run(t, "objcopy", "--only-keep-debug", path)
		file := parse(t, read(t, path))
		if !strings.HasSuffix(file.Format(), "debug file") || file.Unread() != "" {
			t.Errorf("%s: got %s: %s", command, file.Format(), file.Unread())
		}
	}
}
