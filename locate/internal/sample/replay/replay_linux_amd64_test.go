package replay

import (
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/binary/x86"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// stopped waits for a traced process, and returns its registers.
func stopped(t *testing.T, pid int, resumed error) *perf.Registers {
	t.Helper()
	var r syscall.PtraceRegs
	if _, err := syscall.Wait4(pid, nil, 0, nil); resumed != nil || err != nil || syscall.PtraceGetRegs(pid, &r) != nil {
		t.Fatal("stepping failed: ", resumed, err)
	}
	return &perf.Registers{PC: r.Rip, Flags: r.Eflags, Known: ^x86.RegSet(0), General: [16]uint64{
		r.Rax, r.Rcx, r.Rdx, r.Rbx, r.Rsp, r.Rbp, r.Rsi, r.Rdi, r.R8, r.R9, r.R10, r.R11, r.R12, r.R13, r.R14, r.R15,
	}}
}

func TestReplayAgreesWithTheProcessor(t *testing.T) {
	for _, level := range []string{"-O0", "-O2", "-Os"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			runtime.LockOSThread()
			cmd := exec.Command(specimen.Build(t, "sampled/arithmetic.c", level, "-fno-stack-protector"))
			cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}

			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
			pid := cmd.Process.Pid
			stopped(t, pid, nil)
			registers := stopped(t, pid, syscall.PtraceCont(pid, 0))

			source := &space.Live{}
			defer source.Close() //nolint:errcheck // only read
			s := space.New(pid, source, space.ProgramOnly)
			mappings, _ := space.ReadMappings(pid)
			for _, m := range mappings {
				s.Map(m)
			}
			sample, stack := &perf.Sample{InUser: true, Registers: registers, Stack: make([]byte, 256)}, &space.Stack{}
			s.Read(registers.General[x86.RSP], sample.Stack)
			s.Unwind(sample, stack)
			compareSteps(t, newMachine(s, stack), pid)
		})
	}
}

func compareSteps(t *testing.T, m *machine, pid int) {
	t.Helper()
	for !m.fetch(m.pc).Is(0, 0xcc) {
		if !m.step() {
			t.Fatalf("stuck at %#x", m.in.Addr)
		}
		want := stopped(t, pid, syscall.PtraceSingleStep(pid))
		if m.pc != want.PC {
			t.Fatalf("after %#x: went to %#x, want %#x", m.in.Addr, m.pc, want.PC)
		}
		for r, got := range m.registers {
			if got != exactly(want.General[r]) {
				t.Fatalf("after %#x, %v: %v is %+v, want %#x", m.in.Addr, m.in.op, x86.Reg(r), got, want.General[r])
			}
		}
	}
	if m.steps < 2000 {
		t.Errorf("only %d steps were compared", m.steps)
	}
}
