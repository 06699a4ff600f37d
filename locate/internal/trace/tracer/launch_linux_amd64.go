package tracer

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/process/launch"
)

// launch starts the command, and leaves it stopped before its first instruction.
func (t *tracer) launch() (*thread, error) {
	command := launch.Command{Args: t.Command, Dir: t.Dir, Env: t.Env, Stdin: t.Stdin, Stdout: t.Stdout, Stderr: t.Stderr}
	cmd, err := command.Start(&syscall.SysProcAttr{Ptrace: true, Pdeathsig: unix.SIGKILL})
	if errors.Is(err, unix.EPERM) {
		return nil, fmt.Errorf("%s: %w", t.Command[0], explainDenial(unix.EPERM))
	} else if err != nil {
		return nil, err
	}

	t.root = cmd.Process.Pid
	err = seize(t.root)
	if err == nil {
		err = launch.RestoreSignals(t.root)
	}
	if err != nil {
		_ = cmd.Process.Kill() // it may be dead already
		_, _ = cmd.Process.Wait()
		return nil, fmt.Errorf("%s: %w", t.Command[0], err)
	}
	t.living.add(t.root)
	t.run.Processes, t.run.Threads = 1, 1
	return t.newThread(t.root), cmd.Process.Release()
}

// seize attaches anew to a child that asked to be traced, since only PTRACE_SEIZE lets job control
// work. In between a SIGSTOP holds the child.
func seize(pid int) error {
	_, status, err := wait(pid)
	if err != nil || status.StopSignal() != unix.SIGTRAP {
		return errors.New("the kernel could not load the program: its headers may be damaged")
	}
	if err := ptrace(unix.PTRACE_DETACH, pid, uintptr(unix.SIGSTOP)); err != nil {
		return err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Waitid(unix.P_PID, pid, &unix.Siginfo{}, unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil)
	}
	if err := ptrace(unix.PTRACE_SEIZE, pid, options); err != nil {
		return explainDenial(err)
	}
	if _, _, err := wait(pid); err != nil {
		return err
	}
	if err := unix.Kill(pid, unix.SIGCONT); err != nil {
		return err
	}
	// The SIGCONT is swallowed when it comes, which is before any instruction runs.
	var mask, none uint64
	err = errors.Join(transfer(unix.PTRACE_GETSIGMASK, pid, &mask), transfer(unix.PTRACE_SETSIGMASK, pid, &none))
	for err == nil && status.StopSignal() != unix.SIGCONT {
		if err = ptrace(unix.PTRACE_CONT, pid, 0); err == nil {
			_, status, err = wait(pid)
		}
	}
	return errors.Join(err, transfer(unix.PTRACE_SETSIGMASK, pid, &mask))
}

func explainDenial(err error) error {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // absent without Yama
	tracer, _ := statusField(os.Getpid(), "TracerPid")
	remedy := "a seccomp filter or security module forbids it; in a container, allow it (docker run --cap-add SYS_PTRACE)"
	if level := strings.TrimSpace(string(scope)); level == "2" || level == "3" {
		remedy = "kernel.yama.ptrace_scope is " + level + ", and tracing a child needs 0 or 1"
	} else if tracer != "" && tracer != "0" {
		remedy = "process " + tracer + " is already tracing pinspot and its children; run without it"
	}
	return fmt.Errorf("ptrace is denied (%w): %s", err, remedy)
}

// statusField returns a field of /proc/TID/status.
func statusField(tid int, name string) (string, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", tid))
	_, value, _ := strings.Cut(string(status), "\n"+name+":\t")
	value, _, _ = strings.Cut(value, "\n")
	return value, err
}
