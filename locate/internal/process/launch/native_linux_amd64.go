package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// StartNative starts the command to run by itself, with the signals that this process was started
// with. The calling thread must be locked, and the command is killed if that thread ends.
func (c Command) StartNative() (cmd *exec.Cmd, warnings []string, err error) {
	free := &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
	if !inherited().isLostByExec() {
		cmd, err = c.Start(free)
		return cmd, nil, err
	}
	obstacle := "under ptrace it would lose its privileges"
	if !isPrivileged(c.pathOf(exec.Command(c.Args[0]))) {
		cmd, err = c.startRestored()
		switch {
		case errors.Is(err, unix.EPERM):
			obstacle = "that takes ptrace, which is denied"
		case errors.Is(err, errThirtyTwoBit):
			obstacle = errThirtyTwoBit.Error()
		default:
			return cmd, nil, err
		}
	}
	cmd, err = c.Start(free)
	return cmd, []string{"the program did not inherit the ignored and blocked signals: " + obstacle}, err
}

// startRestored holds the command under ptrace only until its signals are set.
func (c Command) startRestored() (*exec.Cmd, error) {
	cmd, err := c.Start(&syscall.SysProcAttr{Ptrace: true, Pdeathsig: unix.SIGKILL})
	if err != nil {
		return nil, err
	}
	pid := cmd.Process.Pid
	err = awaitTrap(pid)
	if err == nil {
		err = errors.Join(RestoreSignals(pid), unix.PtraceDetach(pid))
	}
	if err != nil {
		_ = cmd.Process.Kill() // it may be dead already
		_ = cmd.Wait()
		return nil, fmt.Errorf("%s: %w", c.Args[0], err)
	}
	return cmd, nil
}

// isPrivileged reports whether a program gains a user, a group or capabilities when it is run.
func isPrivileged(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	_, err = unix.Getxattr(path, "security.capability", nil)
	return err == nil || info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0
}
