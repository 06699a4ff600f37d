package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/sample/watch"
	"github.com/pinspot/pinspot/locate/report"
)

// Alert is one attacking or suspicious loop of one process. Its JSON form is a line of an EVE log. Its strings
// come from the process, and are not to be trusted. [report.Alert] describes the fields in full:
//
//	Verdict, InnocentReading    Attack; or Suspicious, and what else the loop may be
//	Kind                        FlushReload or another of those constants
//	Process                     embedded: PID, Executable, Command, ParentPID, UID and Cgroup
//	Loop                        its Function, File, Line, Object, Address and CallPath
//	Calibration                 as in a Finding
//	Targets, Evidence           the lines that it watches, and why it is of this kind
//	Signature                   the ID, Message and Severity by which readers of EVE sort it
//	Timestamp, EventType, Host  as in any record of EVE
type Alert = report.Alert

// WatchTotals say what a call of [Watch] did.
type WatchTotals struct {
	Processes int // that were busy enough to be sampled
	Refused   int // that could not be
	Looks     int // close looks: the times that a suspect was sampled in full
	Alerts    int // that were raised
}

// WatchOptions say which processes to watch. They must select some.
type WatchOptions struct {
	PIDs    []int    // each with its descendants, present and future
	Cgroups []string // each with those beneath it, by folder or as /proc/PID/cgroup names it
	Host    bool     // every process

	// Frequency is how many samples a second to take of each busy process, until it is a suspect: 97 if 0.
	Frequency int
	// Warn, unless nil, is told of processes that cannot be watched.
	Warn func(warning string)
}

// Watch calls alert once for each process and loop that probes the cache. It returns when the
// context is done, when alert fails, or when only PIDs were selected and all have ended. It never
// stops or alters a process.
func Watch(ctx context.Context, options WatchOptions, alert func(*Alert) error) (WatchTotals, error) {
	config := watch.Config{Frequency: cmp.Or(options.Frequency, watch.DefaultFrequency), Alert: alert, Warn: options.Warn}
	if config.Warn == nil {
		config.Warn = func(string) {}
	}
	var errs []error
	for _, pid := range options.PIDs {
		errs = append(errs, config.Selection.AddProcess(pid))
	}
	for _, cgroup := range options.Cgroups {
		errs = append(errs, config.Selection.AddCgroup(cgroup))
	}
	switch err := errors.Join(errs...); {
	case err != nil:
		return WatchTotals{}, err
	case options.Frequency < 0:
		return WatchTotals{}, fmt.Errorf("the frequency, %d, is negative", options.Frequency)
	case options.Host:
		config.Selection.AddHost(procfs.Host)
	case len(errs) == 0:
		return WatchTotals{}, errors.New("no process is selected")
	}
	totals, err := watch.Run(ctx, config)
	return WatchTotals(totals), err
}
