package launch

import (
	"encoding/binary"
	"errors"
	"os/signal"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	lastSignal      = 64
	ignoringHandler = 1 // SIG_IGN
	signalSetSize   = 8
)

var errThirtyTwoBit = errors.New("the program is 32-bit")

// signalState is what survives an exec of how a process treats signals.
type signalState struct {
	ignored []int
	blocked uint64
}

// isLostByExec reports whether os/exec would give a command another state. It resets every signal
// that Go's runtime handles, and unblocks those that the runtime needs.
func (s signalState) isLostByExec() bool {
	isHandled := func(number int) bool { return !signal.Ignored(syscall.Signal(number)) }
	return s.blocked != 0 || slices.ContainsFunc(s.ignored, isHandled)
}

// RestoreSignals makes a child ignore and block the signals that this process was started with.
// The calling thread must hold it under ptrace, before its first instruction. It stays stopped.
func RestoreSignals(pid int) error {
	state := inherited()
	if !state.isLostByExec() {
		return nil
	}
	const everySignal = ^uint64(0)
	err := setMask(pid, everySignal)
	if err != nil {
		return err
	}
	return errors.Join(ignore(pid, state.ignored), setMask(pid, state.blocked))
}

func setMask(pid int, mask uint64) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_SETSIGMASK, uintptr(pid), signalSetSize, uintptr(unsafe.Pointer(&mask)), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// ignore has the child call rt_sigaction for each signal, and then puts back its code and registers.
func ignore(pid int, signals []int) (err error) {
	const longModeSegment, syscallInstruction = 0x33, "\x0f\x05"
	var original unix.PtraceRegs
	err = unix.PtraceGetRegs(pid, &original)
	if err != nil {
		return err
	}
	if original.Cs != longModeSegment {
		return errThirtyTwoBit
	}
	entry := uintptr(original.Rip)
	code := make([]byte, len(syscallInstruction))
	_, err = unix.PtracePeekText(pid, entry, code)
	if err != nil {
		return err
	}
	defer func() {
		_, codeErr := unix.PtracePokeText(pid, entry, code)
		err = errors.Join(err, codeErr, unix.PtraceSetRegs(pid, &original))
	}()

	action, _ := binary.Append(nil, binary.LittleEndian, struct{ handler, flags, restorer, mask uint64 }{handler: ignoringHandler})
	call := original
	call.Rax = unix.SYS_RT_SIGACTION
	call.Rsi = original.Rsp - uint64(len(action))
	call.Rdx = 0
	call.R10 = signalSetSize
	_, codeErr := unix.PtracePokeText(pid, entry, []byte(syscallInstruction))
	_, actionErr := unix.PtracePokeData(pid, uintptr(call.Rsi), action)
	err = errors.Join(codeErr, actionErr)
	for _, number := range signals {
		if err == nil {
			call.Rdi = uint64(number)
			err = makeCall(pid, &call)
		}
	}
	return err
}

// makeCall runs the child, whose signals are blocked, through one system call.
func makeCall(pid int, registers *unix.PtraceRegs) error {
	const stopsPerCall = 2 // at its start and at its end
	err := unix.PtraceSetRegs(pid, registers)
	for stops := 0; stops < stopsPerCall && err == nil; stops++ {
		err = unix.PtraceSyscall(pid, 0)
		if err == nil {
			err = awaitTrap(pid)
		}
	}
	return err
}

// awaitTrap waits for the stop that ptrace makes after an exec or at a system call.
func awaitTrap(pid int) error {
	const syscallFlag = 0x80 // PTRACE_O_TRACESYSGOOD
	var status unix.WaitStatus
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) {
		_, err = unix.Wait4(pid, &status, unix.WALL, nil)
	}
	switch {
	case err != nil:
		return err
	case status.StopSignal() == unix.SIGSEGV, status.Signal() == unix.SIGSEGV:
		return errors.New("the kernel could not load the program: its headers may be damaged")
	case status.StopSignal()&^syscallFlag != unix.SIGTRAP:
		return errors.New("a signal came before its first instruction")
	}
	return nil
}
