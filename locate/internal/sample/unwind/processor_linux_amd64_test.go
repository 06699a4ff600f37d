package unwind

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/cputest"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

func TestPathsAgreeWithTheProcessor(t *testing.T) {
	const trials = 10_000
	var moved, popped int
	for trial := range cputest.Trials(t, cputest.Stack, trials) {
		if trial.Inst.Flow != x86.Next {
			continue
		}
		before, after := &trial.Before, &trial.After
		p := newPath()
		p.apply(&trial.Inst)
		for _, r := range []x86.Reg{x86.RSP, x86.RBP} {
			got := p.register(r)
			if got == lost {
				continue
			}
			if before.General[got.base]+uint64(got.offset) != after.General[r] {
				t.Errorf("%v: %v is not %v%+d", trial, r, got.base, got.offset)
			}
			if got != (pointer{base: r}) {
				moved++
			}
		}
		for _, saved := range p.popped {
			popped++
			held, _ := before.Load(before.General[saved.base]+uint64(saved.offset), 8)
			if held != after.General[saved.register] {
				t.Errorf("%v: %v was not at %v%+d", trial, saved.register, saved.base, saved.offset)
			}
		}
	}
	if moved < trials/10 || popped < trials/50 {
		t.Errorf("only %d moves and %d pops were compared", moved, popped)
	}
}

// At each instruction of a call, the rule must foretell the registers with which it returns.
func TestEpiloguesAgreeWithTheProcessor(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			path := specimen.Build(t, "sampled/arithmetic.c", level, "-no-pie")
			file, err := object.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close() //nolint:errcheck // only read
			child := cputest.Start(t, path)
			child.RunToBreakpoint()
			isInCall := func() bool { return file.FunctionName(child.Registers().PC) == "mix" }
			for !isInCall() {
				child.Step()
			}
			program := controlflow.NewProgram(file)
			foretold := map[uint64]perf.Registers{}
			for isInCall() {
				foretold[child.Registers().PC] = callerOf(t, child, program)
				child.Step()
			}
			compareCallers(t, foretold, child.Registers())
		})
	}
}

func callerOf(t *testing.T, child *cputest.Child, program *controlflow.Program) perf.Registers {
	const stackSize = 512
	now := child.Registers()
	stack := Stack{now.General[x86.RSP], child.Read(now.General[x86.RSP], stackSize)}
	rule := FromEpilogue(program.GraphAt(now.PC), now.PC)
	if rule == nil {
		t.Fatalf("no rule at %#x", now.PC)
	}
	caller, err := rule.Caller(&perf.Registers{PC: now.PC, General: now.General, Known: ^x86.RegSet(0)}, stack)
	if err != nil {
		t.Fatalf("at %#x: %v", now.PC, err)
	}
	return caller
}

func compareCallers(t *testing.T, foretold map[uint64]perf.Registers, want cputest.Registers) {
	for pc, got := range foretold {
		if got.PC != want.PC {
			t.Errorf("at %#x: returns to %#x, want %#x", pc, got.PC, want.PC)
		}
		for r := range x86.Reg(len(got.General)) {
			if got.Known.Has(r) && got.General[r] != want.General[r] {
				t.Errorf("at %#x: %v will be %#x, want %#x", pc, r, got.General[r], want.General[r])
			}
		}
	}
	if len(foretold) < 100 {
		t.Errorf("only %d instructions were compared", len(foretold))
	}
}
