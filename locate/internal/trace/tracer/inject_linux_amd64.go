package tracer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/trace/translate"
)

// An injector makes system calls in the name of a stopped thread that is alone in its process.
type injector struct {
	tracer *tracer
	thread *thread
	memory *os.File
	at     uint64 // of a syscall instruction
}

// inject calls use, and then leaves the thread as it was.
func (t *tracer) inject(th *thread, memory *os.File, use func(*injector) error) (err error) {
	const syscallInstruction = "\x0f\x05"
	in := &injector{t, th, memory, th.regs.Rip - 2}
	found := make([]byte, 2)
	if _, err := memory.ReadAt(found, int64(in.at)); err != nil || string(found) != syscallInstruction {
		in.at = th.regs.Rip
		if _, err := unix.PtracePeekText(th.tid, uintptr(in.at), found); err != nil {
			return fmt.Errorf("its entry point cannot be read: %w", err)
		}
		if _, err := unix.PtracePokeText(th.tid, uintptr(in.at), []byte(syscallInstruction)); err != nil {
			return err
		}
		defer func() {
			_, restoreErr := unix.PtracePokeText(th.tid, uintptr(in.at), found)
			err = errors.Join(err, restoreErr)
		}()
	}

	mask, all := uint64(0), ^uint64(0)
	if err := errors.Join(transfer(unix.PTRACE_GETSIGMASK, th.tid, &mask), transfer(unix.PTRACE_SETSIGMASK, th.tid, &all)); err != nil {
		return err
	}
	err = errors.Join(use(in), transfer(unix.PTRACE_SETSIGMASK, th.tid, &mask))
	if th.owesStop {
		err = errors.Join(err, unix.Kill(th.tid, unix.SIGSTOP))
	}
	return err
}

func (in *injector) call(name string, number uint64, arguments ...uint64) (uint64, error) {
	regs, tid := in.thread.regs, in.thread.tid
	regs.Rip, regs.Rax, regs.Orig_rax = in.at, number, noSyscall
	for i, argument := range arguments {
		*regs.arguments()[i] = argument
	}
	err := transfer(unix.PTRACE_SETREGS, tid, &regs)
	for stops := 0; stops < 2 && err == nil; stops++ { // at its start and at its end
		err = in.tracer.runToSyscallStop(in.thread)
	}
	if err == nil {
		err = transfer(unix.PTRACE_GETREGS, tid, &regs)
	}
	if err == nil && regs.failure() != 0 {
		err = regs.failure()
	}
	return regs.Rax, os.NewSyscallError(name, err)
}

// runToSyscallStop continues a thread until it enters or leaves a system call. Unless it is in the
// call already, its signals must be blocked.
func (t *tracer) runToSyscallStop(th *thread) error {
	for {
		if err := ptrace(unix.PTRACE_SYSCALL, th.tid, 0); err != nil {
			return err
		}
		_, status, err := wait(th.tid)
		switch signal := status.StopSignal(); {
		case err != nil:
			return err
		case !status.Stopped():
			t.ended(th.tid, status)
			return unix.ESRCH
		case signal == syscallStop:
			return nil
		case signal == unix.SIGSTOP:
			th.owesStop = true
		case status>>16 == 0:
			return fmt.Errorf("it got %s while being prepared", signalName(signal))
		}
	}
}

// spareStack returns the address of size bytes of stack that the program is not using.
func (in *injector) spareStack(size int) uint64 {
	return (in.thread.regs.Rsp - redZone - uint64(size)) &^ 15
}

// installFilter adds the seccomp filter, which all descendants inherit.
func (in *injector) installFilter() error {
	const headerSize = 16
	filter := seccompFilter()
	at := in.spareStack(headerSize + 8*len(filter))
	program, _ := binary.Append(nil, binary.LittleEndian, [2]uint64{uint64(len(filter)), at + headerSize})
	program, _ = binary.Append(program, binary.LittleEndian, filter)
	if _, err := in.memory.WriteAt(program, int64(at)); err != nil {
		return err
	}
	install := func() error {
		_, err := in.call("seccomp", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, at)
		return err
	}
	if err := install(); !errors.Is(err, unix.EACCES) {
		return err
	}
	// Without privileges a filter needs this, and ptrace has taken set-user-ID away already.
	if _, err := in.call("prctl", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return install()
}

// shareArena maps new memory both here and in the process: there over an inherited arena at base,
// or anywhere if base is 0.
func (in *injector) shareArena(base uint64) (arena []byte, at uint64, err error) {
	const name = "pinspot\x00"
	nameAt := in.spareStack(len(name))
	if _, err := in.memory.WriteAt([]byte(name), int64(nameAt)); err != nil {
		return nil, 0, err
	}
	fd, err := in.call("memfd_create", unix.SYS_MEMFD_CREATE, nameAt, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, 0, err
	}
	defer func() {
		_, closeErr := in.call("close", unix.SYS_CLOSE, fd)
		err = errors.Join(err, closeErr)
	}()
	file, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/%d", in.thread.tid, fd), os.O_RDWR, 0)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close() //nolint:errcheck // the mappings outlive it
	if err := file.Truncate(translate.ArenaSize); err != nil {
		return nil, 0, err
	}

	flags := uint64(unix.MAP_SHARED)
	if base != 0 {
		flags |= unix.MAP_FIXED
	}
	if at, err = in.call("mmap", unix.SYS_MMAP, base, translate.ArenaSize, unix.PROT_READ|unix.PROT_WRITE|unix.PROT_EXEC, flags, fd, 0); err != nil {
		return nil, 0, fmt.Errorf("%w (the tracer needs 5 GB of address space: see ulimit -v)", err)
	}
	if _, err := in.call("madvise", unix.SYS_MADVISE, at, translate.ArenaSize, unix.MADV_DONTDUMP); err != nil {
		return nil, 0, err
	}
	arena, err = unix.Mmap(int(file.Fd()), 0, translate.ArenaSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return arena, at, os.NewSyscallError("mmap", err)
}
