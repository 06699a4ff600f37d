package tracer

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/trace/translate"
)

const (
	options = unix.PTRACE_O_EXITKILL | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACEEXEC |
		unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK

	syscallStop = unix.SIGTRAP | 0x80
	noSyscall   = ^uint64(0) // as Orig_rax
	redZone     = 128
)

func ptrace(request, tid int, data uintptr) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// transfer makes a request that reads or fills a value.
func transfer[T registers | signalInfo | uint64](request, tid int, value *T) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), unsafe.Sizeof(*value), uintptr(unsafe.Pointer(value)), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// wait returns the next change of a tracee. Those are the only children that the flags admit, so
// the other children of this process are left to their owners.
func wait(tid int) (int, unix.WaitStatus, error) {
	for {
		var status unix.WaitStatus
		changed, err := unix.Wait4(tid, &status, unix.WCLONE|unix.WNOTHREAD, nil)
		if !errors.Is(err, unix.EINTR) {
			return changed, status, err
		}
	}
}

type registers unix.PtraceRegs

func (r *registers) general() translate.Registers {
	return translate.Registers{
		General: [16]*uint64{&r.Rax, &r.Rcx, &r.Rdx, &r.Rbx, &r.Rsp, &r.Rbp, &r.Rsi, &r.Rdi, &r.R8, &r.R9, &r.R10, &r.R11, &r.R12, &r.R13, &r.R14, &r.R15},
		PC:      &r.Rip,
	}
}

func (r *registers) arguments() [6]*uint64 {
	return [...]*uint64{&r.Rdi, &r.Rsi, &r.Rdx, &r.R10, &r.R8, &r.R9}
}

// failure returns the error that a system call has returned, or 0.
func (r *registers) failure() unix.Errno {
	const maxErrno = 4095
	if -r.Rax <= maxErrno {
		return unix.Errno(-r.Rax)
	}
	return 0
}

// signalInfo is siginfo_t, as a fault fills it in.
type signalInfo struct {
	_, _, code, _ int32
	addr          uint64
	_             [104]byte
}
