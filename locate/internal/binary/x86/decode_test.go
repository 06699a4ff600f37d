package x86_test

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

var cases = []struct {
	code, text string
	flow       x86.Flow
	class      x86.Class
	access     x86.Access
	size       uint16
}{
	{code: "0fae38", text: "clflush [rax]", class: x86.Flush, size: 1},
	{code: "66410fae7c2440", text: "clflushopt [r12+0x40]", class: x86.Flush, size: 1},
	{code: "660fae37", text: "clwb [rdi]", class: x86.WriteBack, size: 1},
	{code: "0faef8", text: "sfence", class: x86.Fence},
	{code: "0f31", text: "rdtsc", class: x86.Timer},
	{code: "0f01f9", text: "rdtscp", class: x86.Timer},
	{code: "f30f1efa", text: "endbr64"},
	{code: "c5f877", text: "vzeroupper"},
	{code: "f390", text: "pause"},
	{code: "0f1f4000", text: "nop dword ptr [rax], eax", class: x86.Padding},
	{code: "488d0411", text: "lea rax, ptr [rcx+rdx]"},
	{code: "480118", text: "add qword ptr [rax], rbx", access: x86.Read | x86.Write, size: 8},
	{code: "803805", text: "cmp byte ptr [rax], 0x5", access: x86.Read, size: 1},
	{code: "0f1107", text: "movups xmmword ptr [rdi], xmm0", access: x86.Write, size: 16},
	{code: "62f1fe487f4701", text: "(62 f1 fe 48 7f 47 01) [rdi+0x40]", access: x86.Write, size: 64},
	{code: "c5fe6f0508000000", text: "(c5 fe 6f 05 08 00 00 00) [0x1010]", access: x86.Read, size: 32},
	{code: "c4e26d90048f", text: "(c4 e2 6d 90 04 8f)", class: x86.Gather, access: x86.Read, size: 4},
	{code: "c4e2794900", text: "(c4 e2 79 49 00) [rax]", access: x86.Write, size: 64},           // sttilecfg
	{code: "c4e2f1e418", text: "(c4 e2 f1 e4 18) [rax]", access: x86.Read | x86.Write, size: 8}, // cmpzxadd
	{code: "0f38fc18", text: "(0f 38 fc 18) [rax]", access: x86.Read | x86.Write, size: 4},      // aadd
	{code: "f348ab", text: "rep stosq qword ptr [rdi]", class: x86.String, size: 8},
	{code: "75fe", text: "jnz 0x1000", flow: x86.Branch},
	{code: "e800010000", text: "call 0x1105", flow: x86.Call},
	{code: "ff20", text: "jmp qword ptr [rax]", flow: x86.IndirectJump, access: x86.Read, size: 8},
	{code: "c3", text: "ret", flow: x86.Return},
	{code: "0f05", text: "syscall", flow: x86.Syscall},
	{code: "0f0b", text: "ud2", flow: x86.Halt},
}

func noSymbols(uint64) string { return "" }

func TestDecode(t *testing.T) {
	for _, c := range cases {
		code, _ := hex.DecodeString(c.code)
		in, err := x86.Decode(code, 0x1000)
		if err != nil || int(in.Len) != len(code) {
			t.Errorf("%s: length %d, error %v", c.text, in.Len, err)
			continue
		}
		if text := in.Text(code, noSymbols); text != c.text {
			t.Errorf("%s: text is %q", c.text, text)
		}
		if in.Flow != c.flow || in.Class != c.class || in.Access != c.access || in.Mem.Size != c.size {
			t.Errorf("%s: flow %d, class %d, access %d, size %d", c.text, in.Flow, in.Class, in.Access, in.Mem.Size)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for code, want := range map[string]error{
		"":                                  x86.ErrTruncated,
		"\xe8\x00":                          x86.ErrTruncated,
		"\x06":                              x86.ErrInvalid,
		strings.Repeat("\x66", 15) + "\x90": x86.ErrInvalid,
	} {
		if _, err := x86.Decode([]byte(code), 0); !errors.Is(err, want) {
			t.Errorf("% x: got %v, want %v", code, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range cases {
		code, _ := hex.DecodeString(c.code)
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		in, err := x86.Decode(code, 0x1000)
		if err != nil {
			return
		}
		if again, err := x86.Decode(code[:in.Len], 0x1000); err != nil || again != in {
			t.Fatalf("depends on bytes past its length %d", in.Len)
		}
		if in.Text(code, noSymbols) == "" {
			t.Fatal("no text")
		}
		if in.Mem.Base == x86.RIP {
			moved, err := x86.Decode(in.AppendRebased(nil, code, x86.RSI), 0)
			if err != nil || moved.Mem.Base != x86.RSI || moved.Mem.Disp != 0 || moved.Reg != in.Reg || moved.Imm != in.Imm {
				t.Fatalf("rebased to %+v, error %v", moved, err)
			}
		}
	})
}
