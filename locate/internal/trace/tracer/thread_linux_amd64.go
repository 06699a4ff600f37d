package tracer

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
	"github.com/pinspot/pinspot/locate/internal/trace/translate"
)

// firstRoom is the size in words of a thread's first buffer. Each is twice the last, so what a new
// thread does is soon known, and a short-lived one touches little memory.
const firstRoom = 512

type thread struct {
	tid  int
	id   int // in the trace
	regs registers

	space *space // nil in a process that is not translated at all
	// buffer is nil for a thread that runs its own code, untraced.
	buffer      *translate.Buffer
	bufferIndex int
	room        int

	// isStepping means that it is at an address of the program's own, and must not get away.
	isStepping  bool
	interrupted record.Event // by the signal that is being delivered
	syscall     uint64       // the one whose end is awaited
	owesStop    bool         // a SIGSTOP was held back while it was being prepared
}

func (t *tracer) newThread(tid int) *thread {
	t.lastThread++
	th := &thread{tid: tid, id: t.lastThread, room: firstRoom}
	t.threads[tid] = th
	return th
}

func (th *thread) getRegisters() error { return transfer(unix.PTRACE_GETREGS, th.tid, &th.regs) }
func (th *thread) setRegisters() error { return transfer(unix.PTRACE_SETREGS, th.tid, &th.regs) }

func (th *thread) isInTranslation() bool {
	return th.buffer != nil && th.space.cache.Holds(th.regs.Rip)
}

// proceed lets the thread go on as it was, with a signal unless that is 0.
func (th *thread) proceed(signal unix.Signal) error {
	if th.isStepping {
		return ptrace(unix.PTRACE_SINGLESTEP, th.tid, uintptr(signal))
	}
	return ptrace(unix.PTRACE_CONT, th.tid, uintptr(signal))
}

// resume continues a thread, whose registers are the program's own, in translated code.
func (t *tracer) resume(th *thread, isIndirect bool) error {
	const trapFlag = 0x100
	if th.buffer.IsFull() {
		t.publish(th, record.Event{}, th.space.releaser(th.bufferIndex))
		if err := th.takeBuffer(); err != nil {
			return t.abandon(th, err)
		}
	}
	entry, err := th.space.cache.Enter(th.regs.Rip, isIndirect)
	th.isStepping = errors.Is(err, translate.ErrNoCode) // so that it faults just as it would have
	if err == nil {
		th.regs.Rip = entry
	} else if !th.isStepping {
		return t.abandon(th, err)
	}
	th.regs.Orig_rax, th.regs.Gs_base = noSyscall, th.buffer.GSBase
	th.regs.Eflags &^= trapFlag
	th.buffer.SetFSBase(th.regs.Fs_base)
	return errors.Join(th.setRegisters(), th.proceed(0))
}

func (th *thread) takeBuffer() (err error) {
	th.buffer = nil
	if th.bufferIndex, err = th.space.freeBuffer(); err == nil {
		th.buffer, th.room = th.space.cache.Buffer(th.bufferIndex, th.room), min(2*th.room, translate.ArenaSize)
	}
	return err
}

// abandon lets a thread, whose registers are the program's own, run on untraced.
func (t *tracer) abandon(th *thread, reason error) error {
	if errors.Is(reason, unix.ESRCH) {
		return reason
	}
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", th.tid))
	t.run.Partial, t.run.Blind = "part of the program ran untraced", "no loop was seen to probe the cache, but part of the program ran untraced"
	t.warn(fmt.Sprintf("a thread of %s ran untraced: %v", program, reason))
	if th.buffer != nil {
		t.publish(th, record.Event{}, th.space.releaser(th.bufferIndex))
	}
	th.buffer, th.isStepping, th.regs.Gs_base, th.regs.Orig_rax = nil, false, 0, noSyscall
	return errors.Join(th.setRegisters(), th.proceed(0))
}

// publish sends the thread's new records, followed by an event.
func (t *tracer) publish(th *thread, event record.Event, release func()) {
	s := th.space
	batch := record.Batch{Thread: th.id, Space: s.id, Table: s.cache.Table(), Layout: s.layout, Event: event, Release: release}
	if th.buffer != nil {
		batch.Records = th.buffer.Take()
	}
	if len(batch.Records) > 0 || event.Kind != record.NoEvent || release != nil {
		t.Batches <- batch
	}
}

// forget ends the trace of a thread that is gone.
func (t *tracer) forget(th *thread) {
	delete(t.threads, th.tid)
	if th.space == nil {
		return
	}
	delete(th.space.threads, th)
	switch {
	case len(th.space.threads) == 0:
		t.publish(th, record.Event{Kind: record.SpaceEnded}, th.space.close)
	case th.buffer != nil:
		t.publish(th, record.Event{Kind: record.ThreadEnded}, th.space.releaser(th.bufferIndex))
	default:
		t.publish(th, record.Event{Kind: record.ThreadEnded}, nil)
	}
}

// executed handles an execve, after which the thread has the id of its process.
func (t *tracer) executed(pid int) error {
	former, err := unix.PtraceGetEventMsg(pid)
	if err != nil {
		return err
	}
	for _, tid := range []int{int(former), pid} {
		if old := t.threads[tid]; old != nil {
			t.forget(old)
		}
	}
	th := t.newThread(pid)
	if err := t.runToSyscallStop(th); err != nil {
		return err
	}
	return t.startProgram(th, false)
}

// startProgram sets up a thread that is at the first instruction of a program.
func (t *tracer) startProgram(th *thread, isFirst bool) error {
	const longModeSegment = 0x33
	if err := th.getRegisters(); err != nil {
		return err
	}
	err := fmt.Errorf("%w: it is 32-bit", object.ErrForeign)
	if th.regs.Cs == longModeSegment {
		err = t.createSpace(th, nil, isFirst)
	}
	if err != nil && isFirst {
		return fmt.Errorf("%s cannot be traced: %w", t.Command[0], err)
	}
	return t.start(th, err)
}

// start lets a new thread run: translated, unless something has gone wrong.
func (t *tracer) start(th *thread, trouble error) error {
	if trouble == nil {
		trouble = th.takeBuffer()
	}
	if trouble != nil {
		return t.abandon(th, trouble)
	}
	return t.resume(th, false)
}

// cloned handles a fork, vfork or clone. The parent waits, since the child's state is in its scratch space.
func (t *tracer) cloned(parent *thread) error {
	message, err := unix.PtraceGetEventMsg(parent.tid)
	if err = errors.Join(err, parent.getRegisters()); err != nil {
		return err
	}
	tid := int(message)
	status, isEarly := t.early[tid]
	delete(t.early, tid)
	if !isEarly {
		_, status, err = wait(tid)
	}
	if err == nil && status.Stopped() {
		if err := t.adopt(parent, t.newThread(tid)); err != nil && !errors.Is(err, unix.ESRCH) {
			return err
		}
	}
	return parent.proceed(0)
}

func (t *tracer) adopt(parent, child *thread) error {
	flags := parent.cloneFlags()
	t.run.Threads++
	if flags&unix.CLONE_THREAD == 0 {
		t.run.Processes++
		t.living.add(child.tid)
	}
	if flags&unix.CLONE_VM != 0 && parent.space != nil {
		parent.space.join(child)
	}
	if parent.buffer == nil {
		return child.proceed(0)
	}
	if err := child.getRegisters(); err != nil {
		return err
	}
	if parent.isInTranslation() {
		parent.space.cache.Inherit(child.regs.general(), parent.buffer)
	}
	var event record.Event
	if child.regs.Rsp == parent.regs.Rsp {
		event = record.Event{Kind: record.Forked, Child: child.id}
	}
	t.publish(parent, event, nil)
	if child.space != nil {
		return t.start(child, nil)
	}
	return t.start(child, t.createSpace(child, parent.space, false))
}

// cloneFlags returns the flags of the call by which the thread is creating another.
func (th *thread) cloneFlags() uint64 {
	switch th.regs.Orig_rax {
	case unix.SYS_VFORK:
		return unix.CLONE_VM
	case unix.SYS_CLONE:
		return th.regs.Rdi
	}
	return 0
}
