// Package watch keeps an eye on running processes, and raises an alert for each loop in them that
// probes the cache. It never stops or alters a process.
//
// Three stages each cost more than the last, and pass on fewer processes. A process that uses no
// CPU costs one system call a tick. A busy one is screened, by a few samples of where it runs. One
// that runs next to a flush or a timer is inspected, by the engine of locate -p.
package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/pinspot/pinspot/locate/internal/process/procfs"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/report"
)

// DefaultFrequency is prime, so that it does not beat with a program's own timers.
const DefaultFrequency = 97

const (
	tick           = 200 * time.Millisecond
	inspectionTick = 40 * time.Millisecond // while an inspection is on

	// minBusyShare is the share of one core at which a process is screened: 400 µs a tick, in which it
	// could make the thousand repeats of an attack.
	minBusyShare = 0.002
	// idleGrace is how long a process keeps its events once it is no longer busy.
	idleGrace = 5 * time.Second
	// binaryLifetime is how long binaries stay open for further inspections.
	binaryLifetime = 2 * time.Minute

	maxWarnings = 20
)

// Config says what to watch.
type Config struct {
	Selection Selection
	Frequency int // of screenings, in samples a second of each busy process
	Alert     func(*report.Alert) error
	Warn      func(string)
}

// Totals say what a watch did.
type Totals struct {
	Processes int // that were busy enough to be sampled
	Refused   int // that could not be
	Looks     int // inspections, which users know as close looks
	Alerts    int
}

// Run watches until the context is done, or until the selection has ended for good.
func Run(ctx context.Context, config Config) (Totals, error) {
	plan := perf.Plan{Sampled: []perf.Sampled{{Event: perf.CPUClock, Frequency: config.Frequency}}}
	if err := plan.Try(); err != nil {
		return Totals{}, err
	}
	born, err := followBirths(config.Selection.family, config.Warn)
	if err != nil {
		return Totals{}, err
	}
	config.Selection.births = born
	w := &watcher{Config: config, subjects: map[int]*subject{}, binaries: &space.Live{}, budget: newBudget()}
	err = w.run(ctx)
	for _, s := range w.subjects {
		err = errors.Join(err, w.forget(s))
	}
	return w.totals, errors.Join(err, w.binaries.Close(), born.close())
}

type watcher struct {
	Config
	totals   Totals
	subjects map[int]*subject
	surveyed time.Time
	budget   budget

	inspections    []*inspection
	binaries       *space.Live
	binariesOpened time.Time // when the first of them was opened
}

// A subject is a selected process.
type subject struct {
	pid      int
	started  uint64 // 0 until it is first busy
	cpuTime  time.Duration
	share    float64 // of one core, in the last tick
	lastBusy time.Time
	isExempt bool // it cannot be sampled

	screening *screening
	signs     signCounts
	alerted   map[loopKey]bool
}

func (s *subject) isBusy() bool { return s.share >= minBusyShare }

func (w *watcher) run(ctx context.Context) error {
	for {
		if time.Since(w.surveyed) >= tick {
			err := w.survey()
			if errors.Is(err, errAllEnded) {
				return nil
			}
			if err != nil {
				return err
			}
		}
		if err := w.pollInspections(); err != nil {
			return err
		}
		wait := tick - time.Since(w.surveyed)
		if len(w.inspections) > 0 {
			wait = min(wait, inspectionTick)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}

func (w *watcher) survey() error {
	pids, err := w.Selection.List()
	if err != nil {
		return err
	}
	isFirst := w.surveyed.IsZero()
	elapsed := time.Since(w.surveyed)
	w.surveyed = time.Now()
	w.budget.update()

	gone := w.subjects
	w.subjects = make(map[int]*subject, len(pids))
	for _, pid := range pids {
		cpuTime, ok := cpuTimeOf(pid)
		if !ok || pid == os.Getpid() || w.subjects[pid] != nil {
			continue
		}
		s := gone[pid]
		if s != nil && cpuTime >= s.cpuTime {
			delete(gone, pid)
		} else {
			s = &subject{pid: pid}
		}
		s.share = float64(cpuTime-s.cpuTime) / float64(elapsed)
		s.cpuTime = cpuTime
		w.subjects[pid] = s
		if !isFirst {
			err = errors.Join(err, w.screen(s))
		}
	}
	for _, s := range gone {
		err = errors.Join(err, w.forget(s))
	}
	if len(w.inspections) == 0 && !w.binariesOpened.IsZero() && time.Since(w.binariesOpened) > binaryLifetime {
		err = errors.Join(err, w.binaries.Close())
		w.binaries = &space.Live{}
		w.binariesOpened = time.Time{}
	}
	return err
}

func (w *watcher) screen(s *subject) error {
	if s.isBusy() {
		s.lastBusy = time.Now()
		if err := w.keepScreening(s); err != nil {
			w.refuse(s, err)
		}
	}
	if s.screening == nil {
		return nil
	}
	if err := s.screening.poll(&s.signs); err != nil {
		return err
	}
	w.considerInspection(s)
	if s.isExempt || time.Since(s.lastBusy) > idleGrace {
		return s.stopScreening()
	}
	return nil
}

func (w *watcher) keepScreening(s *subject) error {
	status, ok := procfs.Host.Status(s.pid)
	if !ok || status.IsKernel {
		return nil
	}
	if s.started != status.Started { // it is new, though perhaps with an old id
		if err := w.forget(s); err != nil {
			return err
		}
		*s = subject{pid: s.pid, started: status.Started, cpuTime: s.cpuTime, share: s.share, lastBusy: s.lastBusy}
		w.totals.Processes++
	}
	if s.isExempt {
		return nil
	}
	frequency := frequencyFor(w.Frequency, s.share)
	if s.screening != nil && s.screening.isStale(frequency) {
		if err := errors.Join(s.screening.poll(&s.signs), s.stopScreening()); err != nil {
			return err
		}
	}
	if s.screening == nil {
		started, err := newScreening(s.pid, frequency)
		if err != nil {
			return err
		}
		s.screening = started
	}
	return s.screening.cover(status.Threads)
}

// refuse gives up on a process, unless it has only ended.
func (w *watcher) refuse(s *subject, cause error) {
	s.isExempt = true
	if !procfs.Host.IsRunning(s.pid) {
		return
	}
	w.totals.Refused++
	switch {
	case w.totals.Refused <= maxWarnings:
		w.Warn(fmt.Sprintf("process %d is not watched: %v", s.pid, cause))
	case w.totals.Refused == maxWarnings+1:
		w.Warn("further processes that cannot be watched are only counted")
	}
}

func (s *subject) stopScreening() (err error) {
	if s.screening != nil {
		err = s.screening.close()
		s.screening = nil
	}
	return err
}

// forget lets go of a process. If it was being inspected, what was seen still counts.
func (w *watcher) forget(s *subject) error {
	err := s.stopScreening()
	if in := w.inspectionOf(s); in != nil {
		err = errors.Join(err, w.finish(in))
	}
	return err
}
