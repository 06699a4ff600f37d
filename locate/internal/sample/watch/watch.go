// Package watch keeps an eye on running processes, and raises an alert for each loop in them that
// probes the cache. It never stops or alters a process.
//
// Three stages each cost more than the last, and pass on fewer processes. A process that uses no
// CPU costs one system call a tick. A busy one gets a glance: a few samples of where it runs. One
// that runs next to a flush or a timer gets a close look, which is the engine of locate -p.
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
	tick     = 200 * time.Millisecond
	lookTick = 40 * time.Millisecond // while a close look is on

	// minBusyShare is the share of one core at which a process is glanced at.
	minBusyShare = 0.002
	// patience is how long a process keeps its events once it is no longer busy.
	patience = 5 * time.Second
	// shelfLife is how long binaries stay open for further looks.
	shelfLife = 2 * time.Minute

	maxWarnings = 20
)

// Config says what to watch.
type Config struct {
	Selection Selection
	Frequency int // of glances, in samples a second of each busy process
	Alert     func(*report.Alert) error
	Warn      func(string)
}

// Totals say what a watch did.
type Totals struct {
	Processes int // that were busy enough to be sampled
	Refused   int // that could not be
	Looks     int
	Alerts    int
}

// Run watches until the context is done, or until the selection has ended for good.
func Run(ctx context.Context, config Config) (Totals, error) {
	if err := (perf.Plan{Sampled: []perf.Sampled{{Event: perf.CPUClock, Frequency: config.Frequency}}}).Try(); err != nil {
		return Totals{}, err
	}
	w := &watcher{Config: config, subjects: map[int]*subject{}, binaries: &space.Live{}, budget: newBudget()}
	err := w.run(ctx)
	for _, s := range w.subjects {
		err = errors.Join(err, w.forget(s))
	}
	return w.totals, errors.Join(err, w.binaries.Close())
}

type watcher struct {
	Config
	totals   Totals
	subjects map[int]*subject
	surveyed time.Time
	budget   budget

	looks    []*look
	binaries *space.Live
	shelved  time.Time // when the first of them was opened
}

// A subject is a selected process.
type subject struct {
	pid      int
	started  uint64 // 0 until it is first busy
	cpuTime  time.Duration
	share    float64 // of one core, in the last tick
	lastBusy time.Time
	isExempt bool // it cannot be sampled

	glance  *glance
	record  record
	alerted map[loopKey]bool
}

func (w *watcher) run(ctx context.Context) error {
	for {
		if time.Since(w.surveyed) >= tick {
			if err := w.survey(); errors.Is(err, errAllEnded) {
				return nil
			} else if err != nil {
				return err
			}
		}
		if err := w.pollLooks(); err != nil {
			return err
		}
		wait := tick - time.Since(w.surveyed)
		if len(w.looks) > 0 {
			wait = min(wait, lookTick)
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
	isFirst, elapsed := w.surveyed.IsZero(), time.Since(w.surveyed)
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
		s.share, s.cpuTime = float64(cpuTime-s.cpuTime)/float64(elapsed), cpuTime
		if w.subjects[pid] = s; !isFirst {
			err = errors.Join(err, w.attend(s))
		}
	}
	for _, s := range gone {
		err = errors.Join(err, w.forget(s))
	}
	if len(w.looks) == 0 && !w.shelved.IsZero() && time.Since(w.shelved) > shelfLife {
		err = errors.Join(err, w.binaries.Close())
		w.binaries, w.shelved = &space.Live{}, time.Time{}
	}
	return err
}

func (w *watcher) attend(s *subject) error {
	if s.share >= minBusyShare {
		s.lastBusy = time.Now()
		if err := w.keepGlancing(s); err != nil {
			w.refuse(s, err)
		}
	}
	if s.glance == nil {
		return nil
	}
	if err := s.glance.poll(&s.record); err != nil {
		return err
	}
	w.considerLook(s)
	if s.isExempt || time.Since(s.lastBusy) > patience {
		return s.stopGlancing()
	}
	return nil
}

func (w *watcher) keepGlancing(s *subject) error {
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
	if s.glance != nil && s.glance.isStale(frequency) {
		if err := errors.Join(s.glance.poll(&s.record), s.stopGlancing()); err != nil {
			return err
		}
	}
	if s.glance == nil {
		var err error
		if s.glance, err = newGlance(s.pid, frequency); err != nil {
			return err
		}
	}
	return s.glance.cover(status.Threads)
}

// refuse gives up on a process, unless it has only ended.
func (w *watcher) refuse(s *subject, cause error) {
	if s.isExempt = true; !procfs.Host.IsRunning(s.pid) {
		return
	}
	switch w.totals.Refused++; {
	case w.totals.Refused <= maxWarnings:
		w.Warn(fmt.Sprintf("process %d is not watched: %v", s.pid, cause))
	case w.totals.Refused == maxWarnings+1:
		w.Warn("further processes that cannot be watched are only counted")
	}
}

func (s *subject) stopGlancing() (err error) {
	if s.glance != nil {
		err, s.glance = s.glance.close(), nil
	}
	return err
}

// forget lets go of a process. If it was being looked at, what was seen still counts.
func (w *watcher) forget(s *subject) error {
	err := s.stopGlancing()
	if l := w.lookAt(s); l != nil {
		err = errors.Join(err, w.finish(l))
	}
	return err
}
