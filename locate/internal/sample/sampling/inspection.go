package sampling

import (
	"errors"
	"strconv"
	"time"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/perf"
	"github.com/pinspot/pinspot/locate/internal/sample/space"
)

// Inspection samples the clock of a few threads, for a caller that has a loop of its own.
type Inspection struct {
	*observation
	failure error
}

// NewInspection starts to sample. Poll must be called at least once in every interval.
func NewInspection(source *space.Live, pid int, threads []int, frequency int, interval time.Duration) (*Inspection, error) {
	clock := perf.Sampled{Event: perf.CPUClock, Frequency: frequency}
	plan := perf.Plan{Sampled: []perf.Sampled{clock}, StackSize: stackSize, Patience: interval}
	o, err := observe(plan, newCollector(source, "process "+strconv.Itoa(pid), false))
	if err != nil {
		return nil, err
	}
	o.collector.judge.IsThrifty = true
	if err := o.join(pid, threads); err != nil {
		return nil, errors.Join(err, o.session.Close())
	}
	return &Inspection{observation: o}, nil
}

// Poll takes in the new samples, and returns how many there are in all.
func (in *Inspection) Poll() uint64 {
	records, err := in.session.Drain()
	in.take(records)
	in.failure = errors.Join(in.failure, err)
	return in.collector.total.Samples
}

// Finish stops sampling. The profile's files are the source's.
func (in *Inspection) Finish() (*profile.Profile, error) {
	in.Poll()
	return in.finish(in.failure)
}
