package tracer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/profile"
)

const maxWarnings = 20

// Run traces a command until it and all its descendants have ended. Once the context is done it
// kills them, and the run is partial.
func Run(ctx context.Context, config Config) (profile.Run, error) {
	t := &tracer{Config: config, threads: map[int]*thread{}, early: map[int]unix.WaitStatus{}}
	t.run.Command = config.Command
	done := make(chan error)
	go func() {
		// Only the thread that attached may use ptrace. It is never unlocked, so it ends with this
		// goroutine, and the kernel then kills any tracee that is left.
		runtime.LockOSThread()
		done <- t.trace(ctx)
	}()
	err := <-done
	return t.run, err
}

type tracer struct {
	Config
	run     profile.Run
	root    int
	threads map[int]*thread
	early   map[int]unix.WaitStatus // of new threads whose parents have yet to report them
	living  processes

	lastThread, lastSpace int
	generatedGraphs       int
}

func (t *tracer) trace(ctx context.Context) error {
	began := time.Now()
	first, err := t.launch()
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, t.living.killAll)
	defer stop()

	failure := t.startProgram(first, true)
	for {
		if failure != nil {
			t.living.killAll()
		}
		tid, status, err := wait(-1)
		if err != nil {
			break // no tracee is left
		}
		// A thread that is killed vanishes in mid-request. Its end is reported next.
		if err := t.handle(tid, status); err != nil && !errors.Is(err, unix.ESRCH) && failure == nil {
			failure = fmt.Errorf("tracing thread %d: %w", tid, err)
		}
		t.killOrphans()
	}
	for _, th := range t.threads {
		t.forget(th)
	}

	t.run.Duration = time.Since(began)
	switch {
	case t.lastSpace == 0 && failure != nil && ctx.Err() == nil:
		return failure
	case t.living.killedAny() && ctx.Err() != nil:
		t.run.Partial = context.Cause(ctx).Error()
	case failure != nil:
		t.run.Partial = failure.Error()
	case t.run.Exit != nil && t.run.Exit.Signal != "":
		t.run.Partial = "the program was killed by " + t.run.Exit.Signal
	}
	return nil
}

func (t *tracer) handle(tid int, status unix.WaitStatus) error {
	th := t.threads[tid]
	switch event := int(status >> 16); {
	case !status.Stopped():
		t.ended(tid, status)
		return nil
	case event == unix.PTRACE_EVENT_EXEC:
		return t.executed(tid)
	case th == nil:
		t.early[tid] = status
		return nil
	case event == unix.PTRACE_EVENT_SECCOMP:
		return t.enterSyscall(th)
	case status.StopSignal() == syscallStop:
		return t.leaveSyscall(th)
	case event == unix.PTRACE_EVENT_STOP && status.StopSignal() != unix.SIGTRAP:
		return ptrace(unix.PTRACE_LISTEN, tid, 0) // job control has stopped the process
	case event == unix.PTRACE_EVENT_STOP:
		return th.proceed(0)
	case event != 0:
		return t.cloned(th)
	}
	return t.signalled(th, status.StopSignal())
}

func (t *tracer) ended(tid int, status unix.WaitStatus) {
	if th := t.threads[tid]; th != nil {
		t.forget(th)
	}
	delete(t.early, tid)
	t.living.remove(tid)
	if tid != t.root || t.run.Exit != nil {
		return
	}
	t.run.Exit = &profile.Exit{Status: status.ExitStatus()}
	if status.Signaled() {
		t.run.Exit = &profile.Exit{Status: 128 + int(status.Signal()), Signal: signalName(status.Signal())}
	}
}

func signalName(signal unix.Signal) string {
	if name := unix.SignalName(signal); name != "" {
		return name
	}
	return fmt.Sprintf("signal %d", int(signal))
}

// killOrphans ends the children whose parents were killed while creating them. Nothing else would.
func (t *tracer) killOrphans() {
	if len(t.threads) == 0 {
		for tid := range t.early {
			_ = unix.Kill(tid, unix.SIGKILL) // it fails only if the child is dead already
		}
	}
}

func (t *tracer) warn(warning string) {
	if len(t.run.Warnings) < maxWarnings && !slices.Contains(t.run.Warnings, warning) {
		t.run.Warnings = append(t.run.Warnings, warning)
	}
}

// processes are the living tracees, by handles that cannot come to mean another process. It is
// safe for concurrent use.
type processes struct {
	mutex           sync.Mutex
	byID            map[int]*os.Process
	doomed, someDie bool
}

func (p *processes) add(pid int) {
	process, _ := os.FindProcess(pid) // on Unix it always succeeds
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.byID == nil {
		p.byID = map[int]*os.Process{}
	}
	p.byID[pid] = process
	if p.doomed {
		p.kill(process)
	}
}

func (p *processes) remove(pid int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if process := p.byID[pid]; process != nil {
		_ = process.Release() // only fails on Windows
		delete(p.byID, pid)
	}
}

// killAll kills the processes, and any that is added later.
func (p *processes) killAll() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.doomed = true
	for _, process := range p.byID {
		p.kill(process)
	}
}

func (p *processes) kill(process *os.Process) { p.someDie = process.Kill() == nil || p.someDie }

func (p *processes) killedAny() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.someDie
}
