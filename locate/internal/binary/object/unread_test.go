package object_test

import (
	"bytes"
	"compress/flate"
	"debug/elf"
	"debug/pe"
	"errors"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

func TestFileThatIsCutShortIsNeverReadWhole(t *testing.T) {
	for _, command := range []string{"gcc -O2", "gcc -g -O0 -c", "mingw -g -O2", "msvc -gdwarf -O2 -c"} {
		content := probe(t, command)
		for size := len(content) - 1; size >= object.HeadSize; size -= 1 + (len(content)-size)/16 {
			file, err := object.NewFile(bytes.NewReader(content[:size]), "cut")
			if errors.Is(err, object.ErrNotELF) || err == nil && !strings.Contains(file.Unread(), "cut short") {
				t.Errorf("%s: at %d of %d bytes got %v", command, size, len(content), err)
			}
		}
	}
}

// deflated returns compressed data, as a packer would leave it.
func deflated(t *testing.T) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestSpeed)
	if _, err := w.Write(probe(t, "mingw -g -O2")); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestPackedFileIsKnownWithoutAMark(t *testing.T) {
	const grown = 16 << 10
	program, windows := probe(t, "gcc -O2 -s"), probe(t, "mingw -O2 -s")
	payload := deflated(t)[:grown]
	withPayload := append(append(bytes.Clone(program), make([]byte, -len(program)&4095)...), payload...)
	mapPayload := func(e *elfEditor) *elf.Prog64 {
		added := &e.programs[len(e.programs)-1]
		*added = *e.code()
		added.Off, added.Vaddr, added.Filesz, added.Memsz = uint64(len(withPayload)-grown), 1<<24, grown, grown
		return added
	}
	encrypted := bytes.Clone(windows)
	editPE(t, windows, func(e *peEditor) {
		text := encrypted[e.sections[0].PointerToRawData:][:e.sections[0].SizeOfRawData]
		for i := range text {
			text[i] ^= byte(0x5a + i)
		}
	})
	for name, c := range map[string]struct {
		content []byte
		sign    string
	}{
		"a stub among compressed data": {editELF(t, withPayload, func(e *elfEditor) { e.header.Entry = mapPayload(e).Vaddr }), "does not read as"},
		"a small payload beside its stub": {editELF(t, withPayload, func(e *elfEditor) {
			added := mapPayload(e)
			added.Filesz, added.Memsz = 1024, 1024
			e.code().Filesz, e.code().Memsz = 4096, 4096
			e.header.Shoff = 0
			for i := range e.programs {
				if e.programs[i].Type == uint32(elf.PT_GNU_EH_FRAME) {
					e.programs[i].Type = uint32(elf.PT_NULL)
				}
			}
		}), "compressed data lies"},
		"code encrypted in place": {encrypted, "does not read as"},
		"room to unpack into": {editPE(t, windows, func(e *peEditor) {
			last := &e.sections[len(e.sections)-1]
			last.Characteristics |= pe.IMAGE_SCN_MEM_EXECUTE
			last.VirtualSize = grown
			e.optional.AddressOfEntryPoint = last.VirtualAddress
		}), "executable memory"},
		"no code at the entry": {editPE(t, windows, func(e *peEditor) { e.sections[0].SizeOfRawData = 0 }), "starts in memory"},

		"compressed data beside honest code": {editELF(t, withPayload, func(e *elfEditor) { mapPayload(e) }), ""},
		"MSVC's room for incremental linking": {editPE(t, windows, func(e *peEditor) {
			last := &e.sections[len(e.sections)-1]
			last.Characteristics |= pe.IMAGE_SCN_MEM_EXECUTE
			last.VirtualSize = grown
		}), ""},
	} {
		got := parse(t, c.content).Unread()
		if !strings.Contains(got, c.sign) || strings.Contains(got, "packed") != (c.sign != "") {
			t.Errorf("%s: got %q, want %q", name, got, c.sign)
		}
	}
}

func TestDamagedImportsAreACause(t *testing.T) {
	content := editPE(t, probe(t, "mingw -O2 -s"), func(e *peEditor) {
		e.optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress = 1 << 30
	})
	got := parse(t, content).Unread()
	if !strings.Contains(got, "imports are damaged") {
		t.Errorf("got %q", got)
	}
}

func TestCodeInTooManyPiecesIsACause(t *testing.T) {
	var image object.Image
	for i := range uint64(5000) {
		image.Segments = append(image.Segments, object.Segment{Addr: 2 * i, FileSize: 1, MemorySize: 1, IsExecutable: true})
	}
	image.Tables = object.NoTables{}
	file, err := object.Load("pieces", func(*object.File) (object.Image, error) { return image, nil })
	if err != nil || len(file.Code()) == len(image.Segments) || !strings.Contains(file.Unread(), "pieces") {
		t.Errorf("got %v, %q", err, file.Unread())
	}
}
