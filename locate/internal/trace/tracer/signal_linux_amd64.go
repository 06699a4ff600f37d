package tracer

import (
	"errors"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/trace/record"
)

// Values of si_code for SIGTRAP.
const (
	steppedSyscall     = 1
	steppedInstruction = 2
	steppedIntoHandler = 5
)

// signalled delivers a signal. For a handler, the thread is first put back in the program's own
// state, which the kernel saves. A single step then stops it at the handler's first instruction.
func (t *tracer) signalled(th *thread, signal unix.Signal) error {
	if th.buffer == nil {
		return th.proceed(signal)
	}
	var info signalInfo
	if err := errors.Join(th.getRegisters(), transfer(unix.PTRACE_GETSIGINFO, th.tid, &info)); err != nil {
		return err
	}
	if th.isStepping && signal == unix.SIGTRAP {
		switch info.code {
		case steppedIntoHandler:
			th.interrupted.HandlerSP = th.regs.Rsp
			t.publish(th, th.interrupted, nil)
			return t.resume(th, false)
		case steppedSyscall, steppedInstruction:
			return t.resume(th, false)
		}
	}

	if th.isInTranslation() {
		if !isFault(signal, &info) && !isCaught(th.tid, signal) {
			return th.ignore(signal)
		}
		translated := th.regs.Rip
		th.space.cache.Leave(th.regs.general(), th.buffer)
		if isFault(signal, &info) && info.addr == translated {
			info.addr = th.regs.Rip
		}
		if err := errors.Join(th.setRegisters(), transfer(unix.PTRACE_SETSIGINFO, th.tid, &info)); err != nil {
			return err
		}
	}
	th.isStepping, th.interrupted = true, record.Event{Kind: record.EnteredHandler, PC: th.regs.Rip, SP: th.regs.Rsp}
	return th.proceed(signal)
}

// ignore passes on a signal that has no handler. Untraced, one that is ignored would not have
// woken the thread, so a call that it interrupted is made again.
func (th *thread) ignore(signal unix.Signal) error {
	const restartUnlessHandled = 514 // ERESTARTNOHAND
	if th.regs.Orig_rax != noSyscall && th.regs.failure() == unix.EINTR {
		th.regs.Rax = ^uint64(restartUnlessHandled - 1)
		if err := th.setRegisters(); err != nil {
			return err
		}
	}
	return th.proceed(signal)
}

func isFault(signal unix.Signal, info *signalInfo) bool {
	switch signal {
	case unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGTRAP, unix.SIGSYS:
		return info.code > 0 // else a process sent it
	}
	return false
}

// isCaught errs towards yes, which costs at most one instruction of the trace.
func isCaught(tid int, signal unix.Signal) bool {
	field, _ := statusField(tid, "SigCgt")
	caught, err := strconv.ParseUint(field, 16, 64)
	return err != nil || caught>>(signal-1)&1 != 0
}
