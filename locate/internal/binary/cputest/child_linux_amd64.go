package cputest

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"github.com/pinspot/pinspot/locate/internal/binary/x86"
)

// Registers are the part of the processor that the analyses follow.
type Registers struct {
	General   [16]uint64 // by x86.Reg
	PC, Flags uint64
}

// notInSystemCall keeps the kernel from taking some values of RAX for a call that it must restart.
const notInSystemCall = ^uint64(0)

// Child is a traced process that is stopped. Only the goroutine that started it may use it.
type Child struct {
	PID int

	t                  testing.TB
	memory             *os.File
	registers, atStart syscall.PtraceRegs
}

// Start starts a program, and stops it before its first instruction. It ends with the test.
func Start(t testing.TB, path string) *Child {
	t.Helper()
	runtime.LockOSThread()
	cmd := exec.Command(path)
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Pdeathsig: syscall.SIGKILL}
	c := &Child{t: t}
	c.must(cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	c.PID = cmd.Process.Pid
	c.wait()
	c.atStart = c.registers
	c.atStart.Orig_rax = notInSystemCall
	memory, err := os.OpenFile(fmt.Sprintf("/proc/%d/mem", c.PID), os.O_RDWR, 0)
	c.must(err)
	t.Cleanup(func() { _ = memory.Close() })
	c.memory = memory
	return c
}

func (c *Child) must(err error) {
	if err != nil {
		c.t.Fatal("tracing the child: ", err)
	}
}

// wait reports whether the child stopped at a trap, and not at a fault.
func (c *Child) wait() bool {
	var status syscall.WaitStatus
	_, err := syscall.Wait4(c.PID, &status, 0, nil)
	c.must(err)
	c.must(syscall.PtraceGetRegs(c.PID, &c.registers))
	return status.StopSignal() == syscall.SIGTRAP
}

// RunToBreakpoint lets the child run until it has passed an int3.
func (c *Child) RunToBreakpoint() {
	c.must(syscall.PtraceCont(c.PID, 0))
	c.wait()
}

// Step runs one instruction, and reports whether it did not fault.
func (c *Child) Step() bool {
	c.must(syscall.PtraceSingleStep(c.PID))
	return c.wait()
}

func (c *Child) general() [16]*uint64 {
	r := &c.registers
	return [...]*uint64{
		x86.RAX: &r.Rax, x86.RCX: &r.Rcx, x86.RDX: &r.Rdx, x86.RBX: &r.Rbx,
		x86.RSP: &r.Rsp, x86.RBP: &r.Rbp, x86.RSI: &r.Rsi, x86.RDI: &r.Rdi,
		x86.R8: &r.R8, x86.R9: &r.R9, x86.R10: &r.R10, x86.R11: &r.R11,
		x86.R12: &r.R12, x86.R13: &r.R13, x86.R14: &r.R14, x86.R15: &r.R15,
	}
}

// Registers returns the child's registers.
func (c *Child) Registers() Registers {
	registers := Registers{PC: c.registers.Rip, Flags: c.registers.Eflags}
	for r, held := range c.general() {
		registers.General[r] = *held
	}
	return registers
}

// setRegisters also puts the segment registers back as they were.
func (c *Child) setRegisters(registers Registers) {
	c.registers = c.atStart
	for r, held := range c.general() {
		*held = registers.General[r]
	}
	c.registers.Rip = registers.PC
	c.registers.Eflags = registers.Flags
	c.must(syscall.PtraceSetRegs(c.PID, &c.registers))
}

// Read returns some of the child's memory.
func (c *Child) Read(addr uint64, size int) []byte {
	data := make([]byte, size)
	_, err := c.memory.ReadAt(data, int64(addr))
	c.must(err)
	return data
}

func (c *Child) write(addr uint64, data []byte) {
	_, err := c.memory.WriteAt(data, int64(addr))
	c.must(err)
}
