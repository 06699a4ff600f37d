package object_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

func member(name string, content []byte) object.Member {
	return object.Member{Name: name, Content: bytes.NewReader(content)}
}

func TestCallsLeadFromMemberToMember(t *testing.T) {
	for _, command := range []string{"gcc -g -O2 -c -fPIC", "mingw -g -O2 -c"} {
		library := write(t, "library.a", []byte("!<arch>\n"))
		run(t, "ar", "r", library, write(t, "flush.o", probe(t, command+" -DPART=2")), write(t, "loop.o", probe(t, command+" -DPART=1")))
		found := wantProbe(t, read(t, library)).Findings[0]
		evidence := strings.Join(found.Evidence, "\n")
		if found.Line != specimen.Line(t, probeSource, "the loop") || !strings.Contains(evidence, " of loop.o.") {
			t.Errorf("%s: the loop is at %s: %s", command, found.Where(), evidence)
		}
		if len(found.Targets) != 1 || found.Targets[0].Symbol != "watched" {
			t.Errorf("%s: it watches %v", command, found.Targets)
		}
	}
}

func TestMemberThatIsNotReadIsNamed(t *testing.T) {
	whole := probe(t, "gcc -g -O0 -c")
	cut := member("cut.o", whole[:len(whole)/2])
	for _, unread := range []object.Member{cut, member("lto.o", probe(t, "gcc -c -flto")), member("other.obj", probe(t, "msvc -gdwarf -O2 -c"))} {
		file, err := object.Link("library", []object.Member{member("whole.o", whole), unread})
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(file.Unread(), unread.Name) || len(file.Functions()) == 0 {
			t.Errorf("%s: got %q", unread.Name, file.Unread())
		}
	}
	if _, err := object.Link("library", []object.Member{cut}); !errors.Is(err, object.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestCodeIsTheFilesUnlessPatched(t *testing.T) {
	content := probe(t, "gcc -g -O2 -c -ffunction-sections -fdata-sections -fcommon")
	file := parse(t, content)
	code := function(t, file, "probe").Range
	patched := 0
	for addr := code.Start; addr < code.End; addr++ {
		origin, _ := file.Origin(addr)
		if origin.Section != ".text.probe" || origin.Offset != addr-code.Start {
			t.Fatalf("%#x comes from %s", addr, origin)
		}
		if file.IsPatched(object.Range{Start: addr, End: addr + 1}) {
			patched++
		} else if file.Read(addr, 1)[0] != content[file.Offset(addr)] {
			t.Errorf("the byte at %s differs from the file's", origin)
		}
	}
	if patched == 0 || patched > int(code.Size())/2 {
		t.Errorf("%d of %d bytes are patched", patched, code.Size())
	}
}

func TestKernelThunksBecomePlainInstructions(t *testing.T) {
	source := write(t, "thunks.s", []byte(`.globl f
		f: call __fentry__; call __x86_indirect_thunk_r11; jz 1f; jmp __x86_indirect_thunk_rax; 1: jmp __x86_return_thunk
	`))
	run(t, "as", source, "-o", source+".o")
	file := parse(t, read(t, source+".o"))
	code := function(t, file, "f")
	var got []string
	for addr := code.Start; addr < code.End; {
		data := file.Read(addr, x86.MaxLen)
		in, err := x86.Decode(data, addr)
		if err != nil {
			t.Fatal(err)
		}
		if in.Class != x86.Padding && in.Flow != x86.Branch {
			got = append(got, in.Text(data[:in.Len], file.Describe))
		}
		addr = in.End()
	}
	if want := []string{"call r11", "jmp rax", "ret"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
