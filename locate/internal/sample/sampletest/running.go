// Package sampletest runs programs for tests that sample or watch them.
package sampletest

import (
	"errors"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/testenv"
	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// Long is a number of rounds that outlasts a test's interest, and still ends by itself.
const Long = "30000000"

// NeedsEvents ends a test that cannot open perf events.
func NeedsEvents(t testing.TB) {
	t.Helper()
	if err := (perf.Plan{Counted: []perf.Event{perf.PageFaults}}).Try(); errors.Is(err, perf.ErrUnsupported) {
		t.Skip(err)
	} else if err != nil {
		testenv.Missing(t, err.Error())
	}
}

// Start starts a command and returns its process id. Stop, or else the end of the test, kills it
// and its descendants.
func Start(t testing.TB, command ...string) (pid int, stop func()) {
	t.Helper()
	NeedsEvents(t)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it may have ended
			_ = cmd.Wait()
		}
	}
	t.Cleanup(stop)
	return cmd.Process.Pid, stop
}

// AwaitWork returns once the busiest thread of a process and its descendants has used some more CPU
// time, or the process has ended. Unlike a sleep, that does not depend on the machine's load.
func AwaitWork(pid int, work time.Duration) {
	const tick = 10 * time.Millisecond
	used := func() (most time.Duration) {
		for _, member := range procfs.Host.Family(pid) {
			for _, tid := range procfs.Host.Threads(member) {
				status, _ := procfs.Host.ThreadStatus(member, tid)
				most = max(most, time.Duration(status.Ticks)*tick)
			}
		}
		return most
	}
	for end := used() + work; used() < end && procfs.Host.IsRunning(pid); {
		time.Sleep(tick / 2)
	}
}
