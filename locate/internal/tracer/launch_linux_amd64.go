package tracer

import (
	"bufio"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/object"
)

// launch starts the command, and leaves it stopped before its first instruction.
func (t *tracer) launch() (*thread, error) {
	cmd := exec.Command(t.Command[0], t.Command[1:]...)
	if errors.Is(cmd.Err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%s: no such program in PATH; for a file in this folder write ./%[1]s", t.Command[0])
	}
	path := cmd.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.Dir, path)
	}
	if err := checkProgram(path); err != nil {
		return nil, fmt.Errorf("%s: %w", t.Command[0], err)
	}
	cmd.Dir, cmd.Env = t.Dir, t.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Pdeathsig: unix.SIGKILL}
	if t.Stdin != nil {
		cmd.Stdin = t.Stdin
	}
	if t.Stdout != nil {
		cmd.Stdout = t.Stdout
	}
	if t.Stderr != nil {
		cmd.Stderr = t.Stderr
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%s: %w", t.Command[0], explainStart(path, err))
	}

	t.root = cmd.Process.Pid
	if err := seize(t.root); err != nil {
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

func checkProgram(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("no such file; check the path")
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file; name a program")
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the program must be readable to be traced: %w", err)
	}
	defer file.Close() //nolint:errcheck // only read
	if err := object.CheckHeader(file); errors.Is(err, object.ErrForeign) {
		return fmt.Errorf("%w; build it for x86-64", err)
	}
	return nil
}

func explainStart(path string, err error) error {
	switch interpreter := interpreterOf(path); {
	case errors.Is(err, unix.EPERM):
		return explainDenial(unix.EPERM)
	case errors.Is(err, unix.EACCES):
		return errors.New("it may not be run; use chmod +x, on a file system that is not mounted noexec")
	case errors.Is(err, unix.ENOEXEC):
		return errors.New("it is neither a whole executable nor a script that starts with #!; for a script, name its interpreter first")
	case errors.Is(err, unix.ENOENT) && strings.HasSuffix(interpreter, "\r"):
		return errors.New("its #! line ends in a carriage return; save it with Unix line endings")
	case errors.Is(err, unix.ENOENT) && interpreter != "":
		return fmt.Errorf("it needs %s, which is missing; install that", interpreter)
	}
	return err
}

// interpreterOf returns the interpreter that a script names or the loader of an ELF file, or "".
func interpreterOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // only read
	if program, err := elf.NewFile(file); err == nil {
		for _, segment := range program.Progs {
			if segment.Type == elf.PT_INTERP {
				name, _ := bufio.NewReader(io.LimitReader(segment.Open(), unix.PathMax)).ReadString(0)
				return strings.TrimSuffix(name, "\x00")
			}
		}
		return ""
	}
	line, _ := bufio.NewReader(io.LimitReader(file, unix.PathMax)).ReadString('\n')
	name, _, _ := strings.Cut(strings.Trim(strings.TrimPrefix(line, "#!"), " \t\n"), " ")
	return name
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
