//go:build unix

package translate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

const (
	codeAddr  = 0x7f12_3456_7000
	arenaAddr = 0x7e00_0000_0000
)

type fixedCode struct {
	bytes     []byte
	isMutable bool
}

func (f fixedCode) span() object.Range {
	return object.Range{Start: codeAddr, End: codeAddr + uint64(len(f.bytes))}
}

func (f fixedCode) CodeAt(addr uint64) (Code, bool) {
	return Code{Range: f.span(), IsMutable: f.isMutable}, f.span().Contains(addr)
}

func (f fixedCode) Read(r object.Range) []byte {
	return f.bytes[min(r.Start, f.span().End)-codeAddr : min(r.End, f.span().End)-codeAddr]
}

func newCache(t *testing.T, code fixedCode) *Cache {
	t.Helper()
	arena, err := syscall.Mmap(-1, 0, buffersAt+bufferSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(arena) })
	return New(arena, arenaAddr, code, 0)
}

// TestEncodingsForAVX512 has objdump read what the processor at hand may not be able to run.
func TestEncodingsForAVX512(t *testing.T) {
	for code, want := range map[string][]string{
		"\x62\xf2\x7d\x43\x90\x44\x8f\x10": { // vpgatherdd 0x40(%rdi,%zmm17,4),%zmm0{%k3}
			"lea 0x40(%rdi),%r15", "vmovdqu32 %zmm17,%gs:0x10(%r8,%riz,1)", "kmovw %k3,%gs:0x50(%r8,%riz,1)", "vpgatherdd 0x40(%rdi,%zmm17,4),%zmm0{%k3}",
		},
		"\x62\xb2\xfd\x29\xa1\x04\xcf": { // vpscatterqq %ymm0,(%rdi,%ymm9,8){%k1}
			"vmovdqu32 %ymm9,%gs:0x10(%r8,%riz,1)", "kmovw %k1,%gs:0x50(%r8,%riz,1)", "vpscatterqq %ymm0,(%rdi,%ymm9,8){%k1}",
		},
		"\x62\xf1\x7e\x48\x6f\x47\x02": {"lea 0x80(%rdi),%r15", "vmovdqu32 0x80(%rdi),%zmm0"},
		"\x62\xf3\x75\x48\x25\x05\x00\x01\x00\x00\x96": { // vpternlogd $0x96,0x100(%rip),%zmm1,%zmm0
			"movabs $0x7f123456710b,%rbp", "vpternlogd $0x96,0x0(%rbp),%zmm1,%zmm0",
		},
	} {
		c := newCache(t, fixedCode{bytes: []byte(code)})
		if _, err := c.Enter(codeAddr, false); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "code")
		if err := os.WriteFile(path, c.arena[codeAt:c.next], 0o600); err != nil {
			t.Fatal(err)
		}
		listing, err := exec.Command(testenv.Program(t, "objdump"), "-D", "-bbinary", "-mi386:x86-64", "--no-show-raw-insn", path).Output()
		if err != nil {
			testenv.Missing(t, "needs an objdump that reads x86-64: "+err.Error())
		}
		for _, instruction := range want {
			if !strings.Contains(strings.Join(strings.Fields(string(listing)), " "), instruction) {
				t.Errorf("want %s in\n%s", instruction, listing)
			}
		}
	}
}

// FuzzTranslate wants any code to become whole instructions, at each of which a thread can leave
// with its own registers and a record that can be read.
func FuzzTranslate(f *testing.F) {
	f.Add([]byte("\x55\x48\x8b\x05\x10\x00\x00\x00\x74\x03\xf3\xa4\x90\x64\x48\x03\x04\xc8\xe8\x00\x00\x00\x00\xe2\xfe\x0f\x05\xff\x14\x24\xc2\x08\x00"), false)
	f.Add([]byte("\x0f\xae\x38\x0f\x31\x88\x07\xc4\xe2\x6d\x90\x04\x8f\xc7\xf8\x00\x00\x00\x00\x41\xff\xe0"), true)
	f.Fuzz(func(t *testing.T, code []byte, isMutable bool) {
		c := newCache(t, fixedCode{code[:min(len(code), 256)], isMutable})
		if _, err := c.Enter(codeAddr, true); err != nil {
			return
		}
		for at := codeAt; at < c.next; {
			in, err := x86.Decode(c.arena[at:c.next], 0)
			if err != nil {
				t.Fatalf("at %#x: %v", at, err)
			}
			checkLeaving(t, c, at)
			at += int(in.Len)
		}
	})
}

func checkLeaving(t *testing.T, c *Cache, at int) {
	b, pc := c.Buffer(0, capacity), uint64(arenaAddr+at)
	regs := Registers{PC: &pc}
	for r := range regs.General {
		regs.General[r] = new(uint64)
	}
	s, _ := c.stateAt(at)
	if s.borrowed.Has(x86.RSP) {
		t.Errorf("at %#x the stack pointer is borrowed", at)
	}
	b.setCursor(s.committed)
	if c.Leave(regs, b); c.Holds(pc) {
		t.Errorf("at %#x the thread stays at %#x", at, pc)
	}
	if words, table := b.Take(), c.Table(); len(words) > 0 && (table.Block(words[0]) == nil || len(table.Block(words[0]).Ops) != len(words)-1) {
		t.Errorf("at %#x the record is %x", at, words)
	}
}
