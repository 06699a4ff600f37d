package tracer

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/binary/object"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/trace/record"
	"github.com/pinspot/pinspot/locate/internal/trace/translate"
)

// interceptedSyscalls stop the thread. They include translate.TrapSyscall.
var interceptedSyscalls = []uint32{
	unix.SYS_RT_SIGRETURN, unix.SYS_ARCH_PRCTL, unix.SYS_BRK, unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MREMAP,
	unix.SYS_MPROTECT, unix.SYS_PKEY_MPROTECT, unix.SYS_SHMAT, unix.SYS_SHMDT, unix.SYS_PTRACE,
}

func seccompFilter() []unix.SockFilter {
	const numberAt, architectureAt, firstArgumentAt = 0, 4, 16
	load := func(at uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at}
	}
	answer := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}
	const ifEqual, ifAnySet = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K

	filter := []unix.SockFilter{
		load(architectureAt), {Code: ifEqual, K: unix.AUDIT_ARCH_X86_64, Jt: 1}, answer(unix.SECCOMP_RET_ALLOW), load(numberAt),
		// The kernel knows a restartable sequence by its address, so a translated one would not be
		// restarted. Programs do without, as on an older kernel.
		{Code: ifEqual, K: unix.SYS_RSEQ, Jf: 1}, answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)),
		// No child may escape by CLONE_UNTRACED, and a filter cannot see the flags of clone3.
		{Code: ifEqual, K: unix.SYS_CLONE3, Jf: 1}, answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)),
		{Code: ifEqual, K: unix.SYS_CLONE, Jf: 4}, load(firstArgumentAt), {Code: ifAnySet, K: unix.CLONE_UNTRACED, Jf: 1},
		answer(unix.SECCOMP_RET_TRACE), answer(unix.SECCOMP_RET_ALLOW),
	}
	for _, number := range interceptedSyscalls {
		filter = append(filter, unix.SockFilter{Code: ifEqual, K: number, Jf: 1}, answer(unix.SECCOMP_RET_TRACE))
	}
	return append(filter, answer(unix.SECCOMP_RET_ALLOW))
}

func (t *tracer) enterSyscall(th *thread) error {
	const setGSBase = 0x1001
	if err := th.getRegisters(); err != nil {
		return err
	}
	if th.regs.Orig_rax == unix.SYS_CLONE {
		th.regs.Rdi &^= unix.CLONE_UNTRACED
		return errors.Join(th.setRegisters(), th.proceed(0))
	}
	if th.space == nil {
		return th.proceed(0)
	}
	cache := th.space.cache
	if th.buffer != nil && cache.IsTrap(th.regs.Rip) {
		return t.resume(th, cache.Leave(th.regs.general(), th.buffer))
	}
	if th.syscall = th.regs.Orig_rax; th.syscall == unix.SYS_ARCH_PRCTL && th.regs.Rdi == setGSBase && th.isInTranslation() {
		const syscallSize = 2
		cache.Leave(th.regs.general(), th.buffer)
		th.regs.Rip, th.regs.Rax = th.regs.Rip-syscallSize, th.syscall
		return t.abandon(th, translate.ErrNeedsGS)
	}
	t.publish(th, record.Event{}, nil) // while its addresses still mean what they did
	return ptrace(unix.PTRACE_SYSCALL, th.tid, 0)
}

func (t *tracer) leaveSyscall(th *thread) error {
	if err := th.getRegisters(); err != nil {
		return err
	}
	if th.syscall != unix.SYS_RT_SIGRETURN && th.regs.failure() == 0 {
		th.space.remapped(th)
	}
	if th.syscall == unix.SYS_PTRACE && th.regs.failure() == unix.EPERM {
		t.noteRefusedPtrace(th)
	}
	if th.buffer == nil {
		return th.proceed(0)
	}
	if th.isInTranslation() {
		th.buffer.SetFSBase(th.regs.Fs_base)
		return th.proceed(0)
	}
	if th.syscall == unix.SYS_RT_SIGRETURN {
		t.publish(th, record.Event{Kind: record.LeftHandler, PC: th.regs.Rip, SP: th.regs.Rsp}, nil)
	}
	return t.resume(th, false)
}

// noteRefusedPtrace warns that a program could not trace itself or its kin. It may then give up, as
// LeakSanitizer and debuggers do, or hide what it would have done.
func (t *tracer) noteRefusedPtrace(th *thread) {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", th.tid))
	t.run.Blind = "no loop was seen to probe the cache, but the program was refused ptrace and may not have run as usual"
	t.warn(fmt.Sprintf("a call of ptrace by %s failed, since a process can have only one tracer: "+
		"for a sanitizer set ASAN_OPTIONS=detect_leaks=0, and otherwise use --engine sample", program))
}

func pages(start, size uint64) object.Range {
	return object.Range{Start: start, End: (start + size + pageSize - 1) &^ (pageSize - 1)}
}

// remapped follows the effect on memory of the call that the thread has just made. To read the
// whole map each time would take the square of the number of mappings.
func (s *space) remapped(th *thread) {
	r := &th.regs
	switch th.syscall {
	case unix.SYS_MMAP:
		s.mapped(th)
	case unix.SYS_MUNMAP:
		s.unmapped(pages(r.Rdi, r.Rsi))
	case unix.SYS_MPROTECT, unix.SYS_PKEY_MPROTECT:
		s.cache.Invalidate(pages(r.Rdi, r.Rsi))
		s.layout = s.layout.WithProtection(pages(r.Rdi, r.Rsi), layout.Protection(r.Rdx))
	case unix.SYS_MREMAP:
		if old := s.layout.RegionAt(r.Rdi); old != nil {
			moved := *old
			moved.Range, moved.Offset = pages(r.Rax, r.Rdx), old.Offset+r.Rdi-old.Start
			s.unmapped(pages(r.Rdi, r.Rsi))
			s.cache.Invalidate(moved.Range)
			s.layout = s.layout.WithRegion(moved)
		}
	case unix.SYS_BRK:
		if s.heapStart == 0 {
			s.heapStart = r.Rax // a program first asks where its heap is
		}
		s.layout = s.layout.WithRegion(layout.Region{Range: pages(s.heapStart, r.Rax-s.heapStart), Name: layout.Heap, Protection: layout.Writable})
	case unix.SYS_SHMDT:
		if region := s.layout.RegionAt(r.Rdi); region != nil {
			s.unmapped(region.Range)
		}
	case unix.SYS_SHMAT:
		_ = s.readLayout(th.tid) // failing that, the segment has no name
	}
}

func (s *space) unmapped(span object.Range) {
	s.cache.Invalidate(span)
	s.layout = s.layout.Without(span)
}

func (s *space) mapped(th *thread) {
	r := &th.regs
	region := layout.Region{Range: pages(r.Rax, r.Rsi), Name: layout.Anonymous, Protection: layout.Protection(r.Rdx), Shared: r.R10&unix.MAP_SHARED != 0}
	path := fmt.Sprintf("/proc/%d/fd/%d", th.tid, int32(r.R8))
	if r.R10&unix.MAP_ANONYMOUS == 0 {
		name, _ := os.Readlink(path)
		region.Name, region.Offset = layout.Name(name), r.R9
	}
	s.cache.Invalidate(region.Range)
	s.layout = s.layout.WithRegion(region)
	s.addImage(&region, path)
}
