package sampling

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
	"github.com/pinspot/pinspot/locate/report"
)

// Options say how to observe running processes.
type Options struct {
	Counters  *Counters
	CountOnly bool
	Frequency int
	Libraries bool
}

const (
	// maxBacklog bounds the records that wait while a large binary is first read.
	maxBacklog = 256 << 20
	// settling is how long the samples have the analysis to themselves.
	settling = 50 * time.Millisecond
)

// An observation is a session, and the profile that grows from it.
type observation struct {
	options  Options
	plan     perf.Plan
	warnings []string
	session  *perf.Session
	began    time.Time

	collector *collector
	tallies   []tally
	throttled bool
}

func newObservation(options Options, source space.Source, name string) (*observation, error) {
	plan, warnings, err := options.plan()
	if err != nil {
		return nil, err
	}
	o, err := observe(plan, newCollector(source, name, options.Libraries))
	if err == nil {
		o.options, o.warnings = options, warnings
	}
	return o, err
}

func observe(plan perf.Plan, c *collector) (*observation, error) {
	session, err := perf.Open(plan)
	tallies := make([]tally, len(plan.Sampled))
	return &observation{plan: plan, session: session, collector: c, tallies: tallies, began: time.Now()}, err
}

// collect takes in records until isOver, which is asked every few milliseconds and whenever wake
// is ready. A goroutine of its own empties the rings, so that they do not wait for the analysis.
func (o *observation) collect(wake <-chan struct{}, isOver func() bool) error {
	var (
		mutex   sync.Mutex
		backlog []*perf.Record
		size    int
		failure error
	)
	drain := func() {
		mutex.Lock()
		defer mutex.Unlock()
		if size < maxBacklog { // or else the kernel drops samples, and counts them
			records, err := o.session.Drain()
			for _, r := range records {
				backlog = append(backlog, r)
				size += r.Size()
			}
			if failure == nil {
				failure = err
			}
		}
	}
	analyse := func() {
		mutex.Lock()
		records := backlog
		backlog, size = nil, 0
		mutex.Unlock()
		o.take(records)
	}

	drained, stop := make(chan struct{}, 1), make(chan struct{})
	var drainer sync.WaitGroup
	interval := max(o.session.Interval(), time.Millisecond)
	drainer.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-stop:
				return
			case <-wake:
				wake = nil
			case <-ticker.C:
			}
			drain()
			select {
			case drained <- struct{}{}:
			default:
			}
		}
	})
	for over := false; !over; {
		// A short-lived process's memory must be read first.
		if time.Since(o.began) > settling && len(drained) == 0 {
			o.collector.prepare(time.Now().Add(interval / 2))
		}
		<-drained
		analyse()
		if isOver() { // unless the very last records tell of a new process
			drain()
			analyse()
			over = isOver()
		}
	}
	close(stop)
	drainer.Wait()
	analyse()
	return failure
}

func (o *observation) take(records []*perf.Record) {
	for i, r := range records {
		o.tallies[r.Event].add(r)
		o.collector.add(r, o.plan.Sampled[r.Event].Role)
		o.throttled = o.throttled || r.Kind == perf.KindThrottle
		records[i] = nil
	}
}

// finish closes the session and returns the profile.
func (o *observation) finish(failure error) (*profile.Profile, error) {
	duration := time.Since(o.began)
	counts, err := o.session.Counts()
	lost := o.session.Lost()
	if err := errors.Join(failure, err, o.session.Close()); err != nil {
		return nil, err
	}

	var events []report.Event
	var sampled profile.Figures
	for i, event := range o.plan.Sampled {
		if event.Role != perf.Bookkeeping {
			events = append(events, o.tallies[i].describe(event.Name, &o.session.Attrs()[i]))
		}
		if o.tallies[i].samples > 0 {
			sampled |= figures[event.Role]
		}
	}
	p := o.collector.sampledProfile(events, lost)
	p.Engine = report.EngineSample
	p.Duration = duration
	p.Measured |= sampled
	p.Warnings = slices.Concat(o.warnings, p.Warnings)
	_, p.Sampling.CPU = machine.CPU()
	if o.throttled {
		p.Warnings = append(p.Warnings, "the kernel throttled the sampling, so its rate was uneven: a lower frequency avoids that")
	}
	o.addCounts(p, counts)
	if o.options.CountOnly {
		p.Engine = report.EngineCount
		p.Blind = "counters cannot see an attack that misses little: --engine sample or trace can"
		p.Measured = p.Cache.Counted
		p.Tree.Root.Self = p.Cache.Total
	}
	return p, nil
}
