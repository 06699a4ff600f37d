package sampling

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pinspot/pinspot/locate/internal/process/launch"
	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// Run observes a command until it and all its descendants have ended. Once the context is done it
// kills them, and the run is partial. The profile's files stay open until release is called.
func Run(ctx context.Context, command launch.Command, options Options) (p *profile.Profile, release func() error, err error) {
	source := &space.Live{}
	o, err := newObservation(options, source, filepath.Base(command.Args[0]))
	if err != nil {
		return nil, nil, err
	}
	runtime.LockOSThread() // the command inherits its events from this thread
	defer runtime.UnlockOSThread()
	var cmd *exec.Cmd
	var warnings []string
	err = o.session.Bequeath()
	if err == nil {
		cmd, warnings, err = command.StartNative()
	}
	if err != nil {
		return nil, nil, errors.Join(err, o.session.Close())
	}

	o.began = time.Now()
	o.collector.see(cmd.Process.Pid, cmd.Process.Pid)
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // how it ended is in ProcessState
		close(ended)
	}()
	killed := false
	// An exit is recorded before the process has let go of its memory and files.
	dying := map[int]bool{}
	stop := context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() }) // at once, even while the analysis lags
	defer stop()
	err = o.collect(ended, func() bool {
		if ctx.Err() != nil {
			killed = true
			for _, pid := range procfs.Host.Family(o.running()...) { // the record of a fork can be lost
				_ = unix.Kill(pid, unix.SIGKILL) // it may just have ended
				dying[pid] = true
			}
			maps.DeleteFunc(dying, func(pid int, _ bool) bool { return !procfs.Host.IsRunning(pid) })
		}
		select {
		case <-ended:
			return len(dying) == 0 && len(o.running()) == 0
		default:
			return false
		}
	})
	p, err = o.finish(err)
	if err != nil {
		return nil, nil, errors.Join(err, source.Close())
	}
	p.Warnings = slices.Concat(warnings, p.Warnings, source.Warnings())
	p.Command = cmd.Args
	p.Exit = exitOf(cmd.ProcessState)
	if killed {
		p.Partial = context.Cause(ctx).Error()
	} else if p.Exit.Signal != "" {
		p.Partial = "the program was killed by " + p.Exit.Signal
	}
	return p, source.Close, nil
}

// running returns the observed processes that have not ended. It asks the kernel, since the
// record of an exit can be lost.
func (o *observation) running() []int {
	pids := slices.Collect(maps.Keys(o.collector.live))
	return slices.DeleteFunc(pids, func(pid int) bool { return !procfs.Host.IsRunning(pid) })
}

func exitOf(state *os.ProcessState) *profile.Exit {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return &profile.Exit{Status: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
	return &profile.Exit{Status: state.ExitCode()}
}
