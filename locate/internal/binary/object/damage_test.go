package object_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

// The bound that docs/formats.md states, on all that is allocated whether or not it is kept.
const (
	leastBound   = 256 << 20
	boundPerByte = 1024
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// exercise asks a file everything, and returns its warnings.
func exercise(t *testing.T, size int, open func() (*object.File, error)) string {
	before := allocated()
	file, err := open()
	if err != nil {
		if !slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) }) {
			t.Fatalf("the error has no cause: %v", err)
		}
		return ""
	}
	file.BuildID()
	file.Unread()
	file.Pointers()
	var end uint64
	for _, code := range file.Code() {
		if code.Start < end || uint64(len(file.Read(code.Start, code.Size()))) != code.Size() {
			t.Fatalf("the code at %v overlaps other code, or cannot be read", code)
		}
		end = code.End
	}
	end = 0
	for _, function := range file.Functions() {
		if function.Start < end || len(file.Frames(function.Start)) == 0 {
			t.Fatalf("%v overlaps its predecessor or has no frame", function)
		}
		file.IsStub(function.Start)
		end = function.End
	}
	cost := allocated() - before
	if cost > leastBound+boundPerByte*uint64(size) || file.ContentEnd() > int64(size) {
		t.Fatalf("%d bytes cost %d, and end at %d", size, cost, file.ContentEnd())
	}
	return strings.Join(file.Warnings(), "\n")
}

func exerciseFile(t *testing.T, content []byte) string {
	object.StartsProgram(bytes.NewReader(content), 0)
	return exercise(t, len(content), func() (*object.File, error) { return object.NewFile(bytes.NewReader(content), "fuzzed") })
}

// smallCore makes a dump of a program as if it were mapped in one piece, with a note that says so.
func smallCore(program []byte) []byte {
	const start, page = 0x10000, 4096
	size := uint64(len(program))
	var dump bytes.Buffer
	header := elf.Header64{Type: uint16(elf.ET_CORE), Machine: uint16(elf.EM_X86_64), Phoff: 64, Phentsize: 56, Phnum: 2}
	copy(header.Ident[:], elf.ELFMAG)
	for _, part := range []any{
		header,
		elf.Prog64{Type: uint32(elf.PT_NOTE), Off: 64 + 2*56, Filesz: 64},
		elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_X), Off: page, Vaddr: start, Filesz: size, Memsz: size},
		[]uint32{5, 44}, []byte("ELIFCORE\x00\x00\x00\x00"), []uint64{1, page, start, start + size, 0}, []byte("/a\x00\x00"),
	} {
		_ = binary.Write(&dump, binary.LittleEndian, part)
	}
	return slices.Concat(dump.Bytes(), make([]byte, page-dump.Len()), program)
}

func elfSeed(t testing.TB) []byte { return probe(t, "gcc -g -O2 -Wl,-z,noseparate-code") }
func peSeed(t testing.TB) []byte {
	return linkAsMSVC(t, probe(t, "msvc -gdwarf -O2 -c"), "/debug:dwarf")
}

func objectSeeds(t testing.TB) [][]byte {
	return [][]byte{probe(t, "gcc -g -O0 -c"), probe(t, "gcc -g -O2 -c -fPIC -fno-plt -gz -DTHREAD_LOCAL")}
}

func coffSeeds(t testing.TB) [][]byte {
	return [][]byte{probe(t, "msvc -gdwarf -O2 -c"), probe(t, "mingw -g -O0 -c -Wa,-mbig-obj")}
}

func fuzzFile(f *testing.F, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) { exerciseFile(t, content) })
}

func FuzzFile(f *testing.F)      { fuzzFile(f, elfSeed(f)) }
func FuzzPE(f *testing.F)        { fuzzFile(f, peSeed(f), msvcProgram(f)) }
func FuzzELFObject(f *testing.F) { fuzzFile(f, objectSeeds(f)...) }
func FuzzCOFF(f *testing.F)      { fuzzFile(f, coffSeeds(f)...) }
func FuzzCore(f *testing.F)      { fuzzFile(f, smallCore(elfSeed(f))) }

func FuzzLink(f *testing.F) {
	f.Add(probe(f, "gcc -g -O2 -c -fPIC -DPART=1"), probe(f, "gcc -g -O2 -c -fPIC -DPART=2"))
	f.Add(probe(f, "mingw -g -O2 -c -DPART=1"), probe(f, "mingw -g -O2 -c -DPART=2"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		exercise(t, len(first)+len(second), func() (*object.File, error) {
			return object.Link("fuzzed", []object.Member{member("first", first), member("second", second)})
		})
	})
}

func TestDamageStaysWithinTheBound(t *testing.T) {
	const rounds = 300
	extremes := []uint64{0, 1, 0x7f, 0xffff, 1 << 30, 1<<31 - 1, 1<<32 - 1, 1 << 40, 1 << 63, 1<<64 - 1}
	random := rand.New(rand.NewPCG(1, 2))
	seeds := slices.Concat(objectSeeds(t), coffSeeds(t), [][]byte{elfSeed(t), peSeed(t), msvcProgram(t), smallCore(elfSeed(t))})
	for _, seed := range seeds {
		for range rounds {
			content := bytes.Clone(seed)
			for range 1 + random.IntN(8) {
				word := binary.LittleEndian.AppendUint64(nil, extremes[random.IntN(len(extremes))])
				copy(content[random.IntN(len(content))&^1:], word[:1<<random.IntN(4)])
			}
			exerciseFile(t, content)
		}
	}
}

func TestCraftedTablesStayWithinTheBound(t *testing.T) {
	whole := probe(t, "gcc -gdwarf-5 -O2")
	const size = 1 << 20
	replaced := func(sections map[string][]byte) []byte {
		var appended []byte
		content := editELF(t, whole, func(e *elfEditor) {
			for name, data := range sections {
				e.section(name).Off, e.section(name).Size = uint64(len(whole)+len(appended)), uint64(len(data))
				appended = append(appended, data...)
			}
		})
		return append(content, appended...)
	}
	var units []byte
	for offset := range uint32(size / 64) { // each has a table of abbreviations that starts within the one before
		units = binary.LittleEndian.AppendUint32(append(units, 8, 0, 0, 0, 5, 0, 1, 8), 4*offset)
	}
	lines, err := sectionsOf(t, whole).Section(".debug_line").Data()
	if err != nil {
		t.Fatal(err)
	}
	const directoriesAt = 30
	copy(lines[directoriesAt:], "\x00\xff\xff\xff\xff\x07") // 2^31 of them, that take no room
	for name, c := range map[string]struct {
		content []byte
		warning string
	}{
		"symbols with one endless name": {replaced(map[string][]byte{
			".symtab": bytes.Repeat([]byte("\x00\x00\x00\x00\x12\x00\x01\x00\x01"+strings.Repeat("\x00", 15)), size/24),
			".strtab": bytes.Repeat([]byte("a"), size),
		}), ""},
		"overlapping abbreviations": {replaced(map[string][]byte{".debug_info": units, ".debug_abbrev": bytes.Repeat([]byte{1}, size)}), "far more memory"},
		"countless directories":     {replaced(map[string][]byte{".debug_line": lines}), "line table"},
	} {
		warnings := exerciseFile(t, c.content)
		if !strings.Contains(warnings, c.warning) {
			t.Errorf("%s: got %q", name, warnings)
		}
	}
}
