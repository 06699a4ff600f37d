package object_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
)

func TestTheLoopIsFoundInEveryFormat(t *testing.T) {
	const asModule = " -DKERNEL -mcmodel=kernel -fno-pic -mno-red-zone -pg -mfentry -mfunction-return=thunk-extern -fcf-protection=none"
	for command, format := range map[string]string{
		"gcc -g -O0 -c":          "ELF object",
		"gcc -g -O2 -c -fno-pic": "ELF object",
		"gcc -g -O2 -c -fPIC -fno-plt -gz -DTHREAD_LOCAL":              "ELF object",
		"gcc -g -O2 -c -ffunction-sections -fdata-sections -fcommon":   "ELF object",
		"gcc -g -O2 -c -fno-asynchronous-unwind-tables" + asModule:     "Linux kernel module",
		"clang -g -O2 -c -mcmodel=large -fno-pic":                      "ELF object",
		"mingw -g -O2 -c -ffunction-sections -fcommon -DTHROUGH_THUNK": "COFF object",
		"mingw -g -O0 -c -Wa,-mbig-obj":                                "COFF object",
		"msvc -gdwarf -O2 -c":                                          "COFF object",
		"mingw -g -O2":                                                 "PE program",
		"mingw -g -O0 -shared -DTHROUGH_THUNK":                         "PE library",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			content := probe(t, command)
			file := parse(t, content)
			if file.Format() != format || file.Unread() != "" || file.ContentEnd() != int64(len(content)) {
				t.Errorf("got %s, which ends at %d of %d: %s", file.Format(), file.ContentEnd(), len(content), file.Unread())
			}
			found := wantProbe(t, content).Findings[0]
			if found.Function != "probe" || found.Line != specimen.Line(t, probeSource, "the loop") {
				t.Errorf("the loop is at %s", found.Where())
			}
		})
	}
}

var causes = []error{object.ErrNotELF, object.ErrForeign, object.ErrUnsupported, object.ErrDamaged}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	zeros := strings.Repeat("\x00", 512)
	dos := "MZ" + zeros[:58] + "\x40\x00\x00\x00"
	pe := func(machine, magic string, managedAt int) string {
		optional := []byte(magic + zeros)
		if managedAt > 0 {
			optional[managedAt-116] = 16 // the count of directories
			optional[managedAt] = 1
		}
		return dos + "PE\x00\x00" + machine + zeros[:18] + string(optional)
	}
	for _, c := range []struct {
		content, message string
		cause            error
	}{
		{"", "not an ELF", object.ErrNotELF},
		{"MZ is how this sentence starts, and it goes on for more than a header's length", "not an ELF", object.ErrNotELF},
		{"\xca\xfe\xba\xbe\x00\x00\x00\x34" + zeros, "not an ELF", object.ErrNotELF}, // a Java class
		{"\x00\x00\xff\xff\x00\x00\x64\x86" + zeros, "not an ELF", object.ErrNotELF}, // an import library's member
		{"\xca\xfe\xba\xbe\x00\x00\x00\x02" + zeros, "universal Mach-O", object.ErrUnsupported},
		{"\xcf\xfa\xed\xfe" + zeros, "Mach-O", object.ErrUnsupported},
		{"\x00asm\x01\x00\x00\x00", "WebAssembly", object.ErrUnsupported},
		{"MDMP\x93\xa7" + zeros, "minidump", object.ErrUnsupported},
		{"\x00\x00\xff\xff\x01\x00\x64\x86" + zeros, "/GL", object.ErrUnsupported},
		{dos + zeros, "DOS", object.ErrUnsupported},
		{dos + "NE" + zeros, "16-bit Windows", object.ErrUnsupported},
		{pe("\x4c\x01", "\x0b\x01", 208), ".NET", object.ErrUnsupported},
		{pe("\x4c\x01", "\x0b\x01", 0), "32-bit", object.ErrForeign},
		{pe("\x64\xaa", "\x0b\x02", 0), "AArch64", object.ErrForeign},
		{pe("\x64\x86", "\x0b\x03", 0), "optional header", object.ErrDamaged},
		{"\x64\xaa\x01\x00" + zeros[:16] + ".text" + zeros, "AArch64", object.ErrForeign},
		{elf.ELFMAG + "\x02\x02" + zeros[:12] + "\x00\x16" + zeros, "S390", object.ErrForeign},
		{elf.ELFMAG + "\x01\x01" + zeros[:12] + "\x3e\x00" + zeros, "32-bit", object.ErrForeign},
		{elf.ELFMAG + "\x02\x01", "ends within", object.ErrDamaged},
		{string(probe(t, "gcc -c -flto")), "GCC's intermediate code", object.ErrUnsupported},
		{string(probe(t, "clang -c -flto")), "LLVM bitcode", object.ErrUnsupported},
	} {
		_, err := object.NewFile(strings.NewReader(c.content), "subject")
		matching := slices.DeleteFunc(slices.Clone(causes), func(cause error) bool { return !errors.Is(err, cause) })
		if !slices.Equal(matching, []error{c.cause}) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("want %q, got %v", c.message, err)
		}
		head := []byte(c.content[:min(len(c.content), object.HeadSize)])
		if object.HasKnownFormat(head) == errors.Is(err, object.ErrNotELF) {
			t.Errorf("HasKnownFormat disagrees with %v", err)
		}
	}
}

func TestEmbeddedProgramIsToldFromItsMagic(t *testing.T) {
	noise := make([]byte, 4096)
	random := rand.NewChaCha8([32]byte{})
	for _, command := range []string{"gcc -O2", "gcc -g -O0 -c", "mingw -g -O2"} {
		content := probe(t, command)
		if !object.StartsProgram(bytes.NewReader(slices.Concat(noise[:77], content)), 77) {
			t.Errorf("%s: not found", command)
		}
		if object.StartsProgram(bytes.NewReader(slices.Concat(content[:object.HeadSize], make([]byte, len(content)))), 0) {
			t.Errorf("%s: its header alone is taken for a program", command)
		}
	}
	for range 1000 {
		_, _ = random.Read(noise)
		for _, magic := range object.Magics() {
			copy(noise, magic)
			if object.StartsProgram(bytes.NewReader(noise), 0) {
				t.Fatalf("% x is taken for a program", noise[:object.HeadSize])
			}
		}
	}
}
