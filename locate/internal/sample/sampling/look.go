package sampling

import (
	"errors"
	"strconv"
	"time"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// Look samples the clock of a few threads, for a caller that has a loop of its own.
type Look struct {
	*observation
	failure error
}

// NewLook starts to sample. Poll must be called at least once in every interval.
func NewLook(source *space.Live, pid int, threads []int, frequency int, interval time.Duration) (*Look, error) {
	plan := perf.Plan{Sampled: []perf.Sampled{{Event: perf.CPUClock, Frequency: frequency}}, StackSize: stackSize, Patience: interval}
	o, err := observe(plan, newCollector(source, "process "+strconv.Itoa(pid), false))
	if err != nil {
		return nil, err
	}
	o.collector.judge.isThrifty = true
	if err := o.join(pid, threads); err != nil {
		return nil, errors.Join(err, o.session.Close())
	}
	return &Look{observation: o}, nil
}

// Poll takes in the new samples, and returns how many there are in all.
func (l *Look) Poll() uint64 {
	records, err := l.session.Drain()
	l.take(records)
	l.failure = errors.Join(l.failure, err)
	return l.collector.total.Samples
}

// Finish stops sampling. The profile's files are the source's.
func (l *Look) Finish() (*profile.Profile, error) {
	l.Poll()
	return l.finish(l.failure)
}
