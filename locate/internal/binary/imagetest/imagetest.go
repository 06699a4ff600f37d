// Package imagetest builds a program in memory that no file format describes, for the tests that
// the analyses assume neither ELF nor Linux's conventions. It is for tests only.
package imagetest

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// The program's addresses. Those from ClockSlot on are data that starts as zeros.
const (
	Probe      = 0x1000 // its one function
	ClockSlot  = 0x2000
	MemsetSlot = 0x2008
	Watched    = 0x2040
	End        = 0x3000
)

// Clock is the name of the clock that the program imports.
const Clock = "ReadTicks"

// ABI returns the program's conventions. Unlike on Linux the first argument is in RCX, and a call
// preserves RSI and RDI.
func ABI() *abi.ABI {
	return &abi.ABI{
		Arguments: []x86.Reg{x86.RCX, x86.RDX, x86.R8, x86.R9},
		Results:   []x86.Reg{x86.RAX},
		Preserved: abi.Linux.Preserved.With(x86.RSI).With(x86.RDI),
		Clocks:    map[string]*abi.Clock{Clock: {Name: Clock, Size: 8}},
	}
}

// Bodies for the end of the program's loop, of equal length. RSI points to the watched line.
const (
	LeavesClean = "\x0f\x1f\x00" + "\x66\x0f\x1f\x44\x00\x00" // two nops
	Overwrites  = "\x48\x89\xf1" + "\xff\x15\xd0\x0f\x00\x00" // mov rcx, rsi; call [MemsetSlot]
)

// FrameSize is what the function takes from the stack below the RSI that it saves.
const FrameSize = 0x30

// LoopStart is the address of the loop.
const LoopStart = Probe + 12

// code times a load of the watched line, runs the body, and flushes the line.
func code(body string) string {
	return "\x56" + // push rsi
		"\x48\x83\xec\x30" + // sub rsp, FrameSize
		"\x48\x8d\x35\x34\x10\x00\x00" + // lea rsi, [Watched]
		"\x48\x8d\x4c\x24\x20" + // LoopStart: lea rcx, [rsp+0x20]
		"\xff\x15\xe9\x0f\x00\x00" + // call [ClockSlot]
		"\x0f\xb6\x06" + // movzx eax, byte [rsi]
		"\x48\x8d\x4c\x24\x28" + // lea rcx, [rsp+0x28]
		"\xff\x15\xdb\x0f\x00\x00" + // call [ClockSlot]
		"\x48\x8b\x44\x24\x28" + // mov rax, [rsp+0x28]
		"\x48\x2b\x44\x24\x20" + // sub rax, [rsp+0x20]
		body +
		"\x0f\xae\x3e" + // clflush [rsi]
		"\xff\xcb" + // dec ebx
		"\x75\xcd" + // jnz LoopStart
		"\x48\x83\xc4\x30" + // add rsp, FrameSize
		"\x5e" + // pop rsi
		"\xc3" // ret
}

// Load returns the program with a body for its loop, as one that keeps to some conventions.
func Load(t testing.TB, conventions *abi.ABI, body string) *object.File {
	t.Helper()
	text := code(body)
	size := uint64(len(text))
	image := object.Image{
		ABI:      conventions,
		IsLinked: true,
		Segments: object.Segments{
			{Addr: Probe, Content: strings.NewReader(text), FileSize: size, MemorySize: size, IsExecutable: true},
			{Addr: ClockSlot, Offset: size, Content: strings.NewReader(""), MemorySize: End - ClockSlot, IsWritable: true},
		},
		Tables: tables{probe: object.Range{Start: Probe, End: Probe + size}},
	}
	file, err := object.Load("in memory", func(*object.File) (object.Image, error) { return image, nil })
	if err != nil {
		t.Fatal(err)
	}
	return file
}

type tables struct {
	object.NoTables
	probe object.Range
}

func (t tables) Symbols() ([]object.Symbol, error) {
	return []object.Symbol{
		{Name: "probe", Range: t.probe, IsCode: true},
		{Name: "watched", Range: object.Range{Start: Watched, End: End}},
	}, nil
}

func (tables) Imports() (map[uint64]string, error) {
	return map[uint64]string{ClockSlot: Clock, MemsetSlot: "memset"}, nil
}
