package object_test

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const msvcSource = "formats/msvc.c"

func msvcProgram(t testing.TB) []byte {
	return linkAsMSVC(t, compile(t, msvcSource, "msvc -O1 -c"), "/delayload:late.dll")
}

func TestImportsOfEveryKindNameTheirCalls(t *testing.T) {
	file := parse(t, msvcProgram(t))
	main := function(t, file, "main")
	var callees []string
	for in := range (&controlflow.Block{Start: main.Start, Code: file.Read(main.Start, main.Size())}).Instructions() {
		if in.Flow == x86.Call || in.Flow == x86.IndirectCall {
			callees = append(callees, file.Callee(in))
		}
	}
	if want := []string{"by_name", "eager.dll#7", "delayed", "through_thunk"}; !slices.Equal(callees, want) {
		t.Errorf("got %q, want %q", callees, want)
	}
	for slot, name := range file.Imports() {
		if file.Pointers()[slot] != 0 {
			t.Errorf("%s seems to be in the file", name)
		}
	}
	addr, ok := file.LinkedAddress(file.Exports()["reference"])
	if !ok || addr != file.Exports()["variable"] {
		t.Errorf("the reference leads to %#x", addr)
	}
}

func TestLoopsInMSVCsManner(t *testing.T) {
	for _, content := range [][]byte{msvcProgram(t), compile(t, msvcSource, "msvc -O1 -c")} {
		file := parse(t, content)
		program := controlflow.NewProgram(file)
		for name, want := range map[string]int{"dispatch": 1, "chained": 1, "leaf": 1, "gives_up": 0} {
			got := len(program.GraphAt(function(t, file, name).Start).Root.Children)
			if got != want {
				t.Errorf("%s: %s has %d loops, want %d", file.Format(), name, got, want)
			}
		}
		caller := function(t, file, "large_frame").Start
		call, err := x86.Decode(file.Read(caller, x86.MaxLen), caller)
		if err != nil || !file.IsStackProbe(call.Target) || file.IsStackProbe(caller) {
			t.Errorf("%s: the stack probe is not told from its caller", file.Format())
		}
		if function(t, file, "leaf").Contains(call.Target) {
			t.Errorf("%s: a leaf takes in the nameless function after it", file.Format())
		}
	}
}

func TestImportsAgreeWithTheStandardLibrary(t *testing.T) {
	content := probe(t, "mingw -g -O2")
	peer, err := pe.NewFile(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	want, err := peer.ImportedSymbols()
	if err != nil {
		t.Fatal(err)
	}
	for i := range want {
		want[i], _, _ = strings.Cut(want[i], ":")
	}
	slices.Sort(want)
	got := slices.Sorted(maps.Values(parse(t, content).Imports()))
	if len(got) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A peEditor changes the headers of a file in place.
type peEditor struct {
	header   pe.FileHeader
	optional pe.OptionalHeader64
	sections []pe.SectionHeader32
}

func editPE(t *testing.T, content []byte, change func(*peEditor)) []byte {
	content = bytes.Clone(content)
	headers := content[binary.LittleEndian.Uint32(content[0x3c:])+4:]
	e := &peEditor{sections: make([]pe.SectionHeader32, binary.LittleEndian.Uint16(headers[2:]))}
	each := func(code func([]byte, binary.ByteOrder, any) (int, error)) {
		rest := headers
		for _, part := range []any{&e.header, &e.optional, e.sections} {
			n, err := code(rest, binary.LittleEndian, part)
			if err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
	}
	each(binary.Decode)
	change(e)
	each(binary.Encode)
	return content
}

func TestPEIsMappedAsWindowsDoes(t *testing.T) {
	object := probe(t, "msvc -O2 -c -DTHROUGH_THUNK")
	whole := linkAsMSVC(t, object)
	for name, change := range map[string]func(*peEditor){
		"as linked":           func(*peEditor) {},
		"tiny sizes":          func(e *peEditor) { e.sections[0].VirtualSize, e.sections[0].SizeOfRawData = 1, 1 },
		"no virtual size":     func(e *peEditor) { e.sections[0].VirtualSize = 0 },
		"unaligned offset":    func(e *peEditor) { e.sections[0].PointerToRawData += 0x1ff },
		"code named as data":  func(e *peEditor) { e.sections[0].Characteristics &^= pe.IMAGE_SCN_CNT_CODE },
		"few directories":     func(e *peEditor) { e.optional.NumberOfRvaAndSizes = 2 },
		"endless directories": func(e *peEditor) { e.optional.NumberOfRvaAndSizes = 1 << 31 },
		"imports of no size":  func(e *peEditor) { e.optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].Size = 0 },
		"junk symbols":        func(e *peEditor) { e.header.PointerToSymbolTable, e.header.NumberOfSymbols = 1, 1<<31 },
		"claims to be .NET": func(e *peEditor) {
			e.optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR].VirtualAddress = e.optional.AddressOfEntryPoint
		},
	} {
		t.Run(name, func(t *testing.T) { wantProbe(t, editPE(t, whole, change)) })
	}
	t.Run("a driver of small sections", func(t *testing.T) {
		driver := linkAsMSVC(t, object, "/driver", "/subsystem:native", "/align:128", "/filealign:128")
		wantProbe(t, driver)
		file := parse(t, driver)
		if file.Format() != "PE driver" || file.Unread() != "" {
			t.Errorf("got %s: %s", file.Format(), file.Unread())
		}
	})
}

func TestClockIsKnownThroughAnUnalignedThunk(t *testing.T) {
	content := linkAsMSVC(t, compile(t, "formats/thunk.c", "msvc -O1 -c"))
	r, err := locate.Inspect(bytes.NewReader(content), "subject")
	if err != nil || len(r.Findings) != 1 || r.Findings[0].Kind != "prime+probe" {
		t.Errorf("got %+v, %v", r, err)
	}
}
