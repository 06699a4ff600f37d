package replay

import (
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/cputest"
	"github.com/pinspot/pinspot/locate/internal/binary/lift"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

func sampleOf(r cputest.Registers) *perf.Sample {
	registers := &perf.Registers{PC: r.PC, Flags: r.Flags, General: r.General, Known: ^x86.RegSet(0)}
	return &perf.Sample{InUser: true, Registers: registers}
}

func TestCompiledCodeAgreesWithTheProcessor(t *testing.T) {
	for _, level := range []string{"-O0", "-O2", "-Os"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			child := cputest.Start(t, specimen.Build(t, "sampled/arithmetic.c", level, "-fno-stack-protector"))
			child.RunToBreakpoint()

			source := &space.Live{}
			defer source.Close() //nolint:errcheck // only read
			s := space.New(child.PID, source, space.ProgramOnly)
			mappings, _ := space.ReadMappings(child.PID)
			for _, m := range mappings {
				s.Map(m)
			}
			sample := sampleOf(child.Registers())
			sample.Stack = child.Read(sample.Registers.General[x86.RSP], 256)
			var stack space.Stack
			s.Unwind(sample, &stack)
			compareSteps(t, newMachine(s, &stack), child)
		})
	}
}

func compareSteps(t *testing.T, m *machine, child *cputest.Child) {
	t.Helper()
	for !m.fetch(m.pc).Is(x86.Int3) {
		if !m.step() || !child.Step() {
			t.Fatalf("stuck at %#x", m.in.Addr)
		}
		want := child.Registers()
		if m.pc != want.PC {
			t.Fatalf("after %#x: went to %#x, want %#x", m.in.Addr, m.pc, want.PC)
		}
		for r, got := range m.registers {
			if got != exactly(want.General[r]) {
				t.Fatalf("after %#x, %+v: %v is %+v, want %#x", m.in.Addr, m.in.ops, x86.Reg(r), got, want.General[r])
			}
		}
	}
	if m.steps < 2000 {
		t.Errorf("only %d steps were compared", m.steps)
	}
}

// window is a process of which only a trial's memory can be read.
type window struct{ *cputest.State }

func (window) Binary(int, *perf.Mapping) *space.Binary { return nil }

func (w window) ReadMemory(_ int, addr uint64, into []byte) int {
	if at := addr - w.WindowStart; at < uint64(len(w.Window)) {
		return copy(into, w.Window[at:])
	}
	return 0
}

// machineBefore returns a machine that is about to run a trial, and knows all that there is to know.
func machineBefore(trial *cputest.Trial) *machine {
	before := &trial.Before
	s := space.New(1, window{before}, space.ProgramOnly)
	s.Map(perf.Mapping{Start: before.WindowStart, End: before.WindowStart + uint64(len(before.Window))})
	var stack space.Stack
	s.Unwind(sampleOf(before.Registers), &stack)
	m := newMachine(s, &stack)
	in := &instruction{Inst: trial.Inst, place: &space.Place{}}
	in.ops.Lift(&in.Inst)
	m.code[m.pc] = in
	return m
}

func TestRandomInstructionsAgreeWithTheProcessor(t *testing.T) {
	const trials = 10_000
	exact := 0
	for trial := range cputest.Trials(t, cputest.Integer, trials) {
		m := machineBefore(trial)
		in := m.fetch(m.pc)
		if !m.step() {
			continue
		}
		after := &trial.After

		_, doubt := m.holds(lift.ConditionOf(&in.Inst))
		if m.pc != after.PC && (in.Flow != x86.Branch || doubt == none) {
			t.Errorf("%v: went to %#x, want %#x", trial, m.pc, after.PC)
		}
		knowsAll := true
		for r, got := range m.registers {
			knowsAll = knowsAll && got.doubt == none
			if got.doubt == none && got.bits != after.General[r] {
				t.Errorf("%v: %v is %#x, want %#x", trial, x86.Reg(r), got.bits, after.General[r])
			}
		}
		for at, want := range after.Window {
			got := m.memory.load(after.WindowStart+uint64(at), 1)
			knowsAll = knowsAll && got.doubt == none
			if got.doubt == none && got.bits != uint64(want) {
				t.Errorf("%v: byte %d is %#x, want %#x", trial, at, got.bits, want)
			}
		}
		if want := definedFlags(trial, in.ops, m.flags); m.flags.doubt == none && m.flags != want {
			t.Errorf("%v: the flags are %+v, want %+v", trial, m.flags, want)
		}
		exact += int(bit(knowsAll))
	}
	if exact < trials*8/10 {
		t.Errorf("only %d of %d results were known in full", exact, trials)
	}
}

// definedFlags returns the processor's flags, but our own where a shift leaves them undefined.
func definedFlags(trial *cputest.Trial, ops lift.Ops, ours flags) flags {
	want := flagsOf(trial.After.Flags)
	for _, op := range ops {
		if op.Kind != lift.ShiftLeft && op.Kind != lift.ShiftRight && op.Kind != lift.ShiftRightSigned {
			continue
		}
		count := uint64(op.B.Value)
		if op.B.InRegister() {
			count = trial.Before.General[op.B.Reg]
		}
		count %= uint64(op.ShiftModulus())
		if count > 1 {
			want.overflow = ours.overflow
		}
		if count >= 8*uint64(op.A.Size) {
			want.carry = ours.carry
		}
	}
	return want
}
