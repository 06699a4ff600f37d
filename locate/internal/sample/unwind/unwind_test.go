package unwind

import (
	"encoding/binary"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/imagetest"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// numbered returns registers, and a stack in which each word holds its own address.
func numbered() (*perf.Registers, Stack) {
	stack := Stack{Start: 0x10000}
	for addr := stack.Start; addr < stack.Start+1<<16; addr += 8 {
		stack.Data = binary.LittleEndian.AppendUint64(stack.Data, addr)
	}
	registers := &perf.Registers{Known: ^x86.RegSet(0)}
	registers.General[x86.RSP], registers.General[x86.RBP] = stack.Start, stack.Start+1<<15
	return registers, stack
}

func open(t testing.TB, flags ...string) *object.File {
	t.Helper()
	file, err := object.Open(specimen.Build(t, "sampled/contexts.c", flags...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// The C library is the largest body of varied code with tables that is at hand.
func TestEpiloguesAgreeWithTheTables(t *testing.T) {
	file := open(t, "-O2", "-static")
	data, addr := file.UnwindTable()
	table := ParseTable(data, addr, file.ABI())
	program := controlflow.NewProgram(file)
	registers, stack := numbered()
	var compared, wrong int
	for _, function := range file.Functions() {
		graph := program.GraphAt(function.Start)
		for i := 0; graph != nil && i < min(len(graph.Blocks), 8); i++ {
			block := graph.Blocks[i*len(graph.Blocks)/min(len(graph.Blocks), 8)]
			listed, derived := table.RuleAt(block.Start), FromEpilogue(graph, block.Start)
			if listed == nil || derived == nil || block.Scope == nil || listed.frame.base != derived.frame.base {
				continue
			}
			want, wantErr := listed.Caller(registers, stack)
			got, _ := derived.Caller(registers, stack)
			compared++
			if wantErr == nil && got.PC != want.PC {
				wrong++
			}
		}
	}
	if compared < 2000 || 100*wrong > compared {
		t.Errorf("%d of %d return addresses differ", wrong, compared)
	}
}

func FuzzTable(f *testing.F) {
	file := open(f, "-O2")
	table, addr := file.UnwindTable()
	for _, function := range file.Functions() {
		f.Add(table, function.End-1)
	}
	registers, stack := numbered()
	f.Fuzz(func(t *testing.T, table []byte, pc uint64) {
		rule := ParseTable(table, addr, file.ABI()).RuleAt(pc)
		if rule == nil || rule.Interrupted {
			return
		}
		if caller, err := rule.Caller(registers, stack); err == nil && caller.General[x86.RSP] <= stack.Start {
			t.Error("unwinding made no progress")
		}
	})
}

func TestEpilogueGoesByTheImagesConventions(t *testing.T) {
	registers, stack := numbered()
	callerBy := func(conventions *abi.ABI) perf.Registers {
		program := controlflow.NewProgram(imagetest.Load(t, conventions, imagetest.LeavesClean))
		caller, err := FromEpilogue(program.GraphAt(imagetest.Probe), imagetest.LoopStart).Caller(registers, stack)
		if err != nil {
			t.Fatal(err)
		}
		return caller
	}
	own := callerBy(imagetest.ABI())
	if !own.Known.Has(x86.RDI) || !own.Known.Has(x86.RSI) || own.General[x86.RSI] != stack.Start+imagetest.FrameSize {
		t.Errorf("by its own conventions, got %+v", own)
	}
	if linux := callerBy(abi.Linux); linux.Known.Has(x86.RDI) || linux.Known.Has(x86.RSI) {
		t.Errorf("by Linux's conventions, got %+v", linux)
	}
}
