package x86

import (
	"fmt"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// Text returns the instruction, whose bytes are code, in Intel syntax. The symbol function names
// an address, or returns "".
func (in *Inst) Text(code []byte, symbol func(addr uint64) string) string {
	text := in.mnemonic(code[:in.Len])
	referent, refers := in.Mem.Fixed()
	refers = refers && in.HasMem
	if in.Target != 0 {
		referent, refers = in.Target, true
	}
	if refers {
		if name := symbol(referent); name != "" {
			text += " <" + name + ">"
		}
	}
	return text
}

// mnemonic leaves to x86asm only what it decodes as we do: it misreads newer instructions
// without an error.
func (in *Inst) mnemonic(code []byte) string {
	switch {
	case in.Class == Flush && in.Prefix == 0x66:
		return "clflushopt " + in.Mem.String()
	case in.Class == Flush:
		return "clflush " + in.Mem.String()
	case in.Class == WriteBack:
		return "clwb " + in.Mem.String()
	case string(code) == Endbr64:
		return "endbr64"
	case in.Encoding == VEX && in.Map == 1 && in.Opcode == 0x77 && in.VecLen == 16:
		return "vzeroupper"
	}
	if in.Encoding == Legacy {
		if known, err := x86asm.Decode(code, 64); err == nil && known.Len == len(code) && known.Op != 0 {
			return x86asm.IntelSyntax(known, in.Addr, nil)
		}
	}
	text := fmt.Sprintf("(% x)", code)
	if in.HasMem && in.Class != Gather {
		text += " " + in.Mem.String()
	}
	return text
}

func (r Reg) String() string {
	if r < R8 {
		return [...]string{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}[r]
	}
	return fmt.Sprintf("r%d", uint8(r))
}

func (m Memory) String() string {
	var terms []string
	if m.Base < RIP {
		terms = append(terms, m.Base.String())
	}
	if m.Index != NoReg {
		terms = append(terms, fmt.Sprintf("%v*%d", m.Index, m.Scale))
	}
	sum := strings.Join(terms, "+")
	if m.Disp != 0 || sum == "" {
		sum = strings.TrimPrefix(fmt.Sprintf("%s%+#x", sum, m.Disp), "+")
	}
	return map[Segment]string{FS: "fs:", GS: "gs:"}[m.Segment] + "[" + sum + "]"
}
