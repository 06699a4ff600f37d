package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/pinspot/pinspot/internal/testkit/specimen"
	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/sample/sampletest"
	"github.com/pinspot/pinspot/locate/report"
)

// watchUntil watches until there has been an alert and a while has passed without more.
func watchUntil(t *testing.T, selection Selection, quiet time.Duration) (alerts []*report.Alert, totals Totals) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	totals, err := Run(ctx, Config{
		Selection: selection, Frequency: DefaultFrequency,
		Warn: func(warning string) { t.Error(warning) },
		Alert: func(alert *report.Alert) error {
			alerts = append(alerts, alert)
			if len(alerts) == 1 {
				time.AfterFunc(quiet, cancel)
			}
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return alerts, totals
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

const spySource = "attacks/flush_reload.c"

func TestOneAlertForALateChildAndNoneForALookalike(t *testing.T) {
	t.Parallel()
	spy := specimen.Build(t, spySource, "-g", "-O2", "-DIN_THREAD", "-DUSE_CLOCK", "-DLINES=2")
	benign := specimen.Build(t, "lookalikes/persistent_log.c", "-O2", "-DTIMED")
	shell, _ := sampletest.Start(t, "sh", "-c", fmt.Sprintf("%s %s & sleep 0.3; %s %[2]s; true", benign, sampletest.Long, spy))
	var selection Selection
	must(t, selection.AddProcess(shell))
	alerts, totals := watchUntil(t, selection, 4*tick)
	if len(alerts) != 1 || totals.Looks < 2 {
		t.Fatalf("got %+v after %+v", alerts, totals)
	}
	a := alerts[0]
	if _, err := time.Parse(eveTime, a.Timestamp); err != nil || a.Executable != spy || a.ParentPID != shell || a.Kind != "flush+reload" || a.Signature.ID == 0 ||
		a.Loop.Line != specimen.Line(t, spySource, "the loop") || len(a.Targets) != 2 || a.Targets[1].String() != "watched+0x40 in "+spy {
		t.Errorf("got %+v", a)
	}
	if !procfs.Host.IsRunning(a.PID) {
		t.Error("the process did not survive being watched")
	}
}

func TestDaemonIsWatchedAfterItsParentsHaveEnded(t *testing.T) {
	t.Parallel()
	spy := specimen.Build(t, spySource, specimen.Optimised...)
	gate := filepath.Join(t.TempDir(), "gate")
	must(t, syscall.Mkfifo(gate, 0o600))
	shell, _ := sampletest.Start(t, "sh", "-c", `read go <"$0"; ("$1" "$2" &)`, gate, spy, sampletest.Long)
	var selection Selection
	must(t, selection.AddProcess(shell))
	born, err := followBirths(selection.family, func(warning string) { t.Error(warning) })
	must(t, err)
	defer func() { must(t, born.close()) }()
	selection.births = born
	must(t, os.WriteFile(gate, []byte("\n"), 0o600))
	for procfs.Host.IsRunning(shell) {
		time.Sleep(time.Millisecond)
	}
	selection.family, err = selection.List()
	must(t, err)

	alerts, _ := watchUntil(t, selection, 0)
	if len(alerts) != 1 || alerts[0].Executable != spy || alerts[0].ParentPID == shell {
		t.Errorf("got %+v", alerts)
	}
}

// The host and the cgroup are mock folders, which list only the test's own processes.
func TestHostAndCgroupSelections(t *testing.T) {
	t.Parallel()
	spy := specimen.Build(t, spySource, specimen.Optimised...)
	listed, _ := sampletest.Start(t, spy, sampletest.Long)
	sampletest.Start(t, spy, sampletest.Long)
	const absent = "4194303"

	proc, cgroup := t.TempDir(), t.TempDir()
	for _, name := range []string{strconv.Itoa(listed), strconv.Itoa(os.Getpid()), absent, "sys"} {
		must(t, os.Mkdir(filepath.Join(proc, name), 0o700))
	}
	must(t, os.WriteFile(filepath.Join(cgroup, memberList), nil, 0o600), os.Mkdir(filepath.Join(cgroup, "job"), 0o700),
		os.WriteFile(filepath.Join(cgroup, "job", memberList), fmt.Appendf(nil, "%d\n0\n%s\n%[1]d\n", listed, absent), 0o600))
	var host, group Selection
	host.AddHost(procfs.FS(proc))
	must(t, group.AddCgroup(cgroup))

	for _, selection := range []Selection{host, group} {
		if alerts, totals := watchUntil(t, selection, 0); len(alerts) != 1 || alerts[0].PID != listed || totals.Processes != 1 {
			t.Errorf("%+v: got %+v after %+v", selection, alerts, totals)
		}
	}
}

func TestWatchEndsWithItsProcesses(t *testing.T) {
	t.Parallel()
	pid, _ := sampletest.Start(t, "sleep", "0.5")
	var selection Selection
	must(t, selection.AddProcess(pid))
	if alerts, _ := watchUntil(t, selection, 0); len(alerts) != 0 || procfs.Host.IsRunning(pid) {
		t.Errorf("got %+v", alerts)
	}
	if _, err := selection.List(); !errors.Is(err, errAllEnded) {
		t.Errorf("got %v", err)
	}
}

func TestInspectionsBackOffUntilThereIsSomethingNew(t *testing.T) {
	var r signCounts
	now := time.Now()
	var inspections []time.Duration
	for elapsed := time.Duration(0); elapsed < 20*time.Second; elapsed += tick {
		r.add(1, 0x1000, nearFlush)
		if r.suspicion(now.Add(elapsed)) != noSuspicion {
			inspections = append(inspections, elapsed/time.Second)
			r.settle(now.Add(elapsed))
		}
	}
	if want := []time.Duration{0, 2, 6, 14}; !slices.Equal(inspections, want) {
		t.Errorf("inspected after %d seconds, want %d", inspections, want)
	}
	r.add(1, 0x9000, nearFlush)
	if r.suspicion(now.Add(20*time.Second)) != strong {
		t.Error("a flush in a new place is not inspected")
	}
}

func TestRareTimerIsOnlyAWeakSign(t *testing.T) {
	var r signCounts
	for i := range uint64(200) {
		r.add(1, i, map[bool]sign{true: nearTimer}[i%50 == 0])
	}
	now := time.Now()
	b := budget{updated: now, spent: now}
	b.account(50*time.Millisecond, now.Add(time.Second))
	if s := r.suspicion(now); s != weak || b.allows(s, now.Add(time.Second)) || !b.allows(strong, now.Add(time.Second)) {
		t.Errorf("in debt, the suspicion %d goes before a strong one", s)
	}
	b.account(50*time.Millisecond, now.Add(6*time.Second))
	if !b.allows(weak, now.Add(6*time.Second)) {
		t.Error("the debt is never paid off")
	}
}
