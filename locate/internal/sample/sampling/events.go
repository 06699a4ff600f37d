package sampling

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/pinspot/pinspot/locate/internal/sample/perf"
)

// DefaultFrequency is in samples a second of each running thread.
const DefaultFrequency = 10_000

const (
	stackSize = 8 << 10
	patience  = 45 * time.Millisecond
	// clockShare is how much rarer the clock's samples are beside those of misses.
	clockShare = 10
)

// Counters is the table of events that stand for the cache. It is all that sets the hardware path
// apart from that of the clock, which has an empty table.
type Counters struct {
	Level   string
	Counted []perf.Event
	Sampled perf.Event // one of Counted
}

var machine = perf.Machine{Root: os.DirFS("/")}

// FindCounters returns this machine's table.
func FindCounters() (*Counters, error) {
	vendor, model := machine.CPU()
	counters := &Counters{
		Level:   perf.CacheLevel(vendor + " " + model),
		Counted: []perf.Event{perf.CacheMisses, perf.CacheReferences, perf.Retired},
		Sampled: perf.CacheMisses,
	}
	err := perf.Plan{Counted: counters.Counted}.Try()
	if perf.IsAbsent(err) {
		return &Counters{}, nil
	}
	return counters, err
}

// ErrNoCounters is the error of counting on a machine that cannot.
var ErrNoCounters = errors.New("this machine has no hardware cache counters, like most virtual machines: " +
	"use --engine trace, which simulates the cache, or --engine sample, which finds attacks without them")

// AllowedFrequency lowers a frequency to the kernel's limit, which the kernel itself may lower.
func AllowedFrequency(wanted int) int {
	if limit, ok := machine.Setting("max_sample_rate"); ok {
		return min(wanted, limit)
	}
	return wanted
}

// plan returns the events to open, and warnings about what they fall short of.
func (o *Options) plan() (plan perf.Plan, warnings []string, err error) {
	plan = perf.Plan{Counted: o.Counters.Counted, Inherit: true, Patience: patience}
	if o.CountOnly {
		if len(plan.Counted) == 0 {
			return plan, nil, ErrNoCounters
		}
		plan.Sampled = []perf.Sampled{{Event: perf.Dummy, Frequency: 1}}
		return plan, nil, nil
	}

	frequency := AllowedFrequency(o.Frequency)
	if frequency < o.Frequency {
		warnings = append(warnings, fmt.Sprintf("sampled at %d Hz, not %d: kernel.perf_event_max_sample_rate allows no more",
			frequency, o.Frequency))
	}
	plan.StackSize, plan.Sampled = stackSize, []perf.Sampled{{Event: perf.CPUClock, Frequency: frequency}}
	if len(plan.Counted) == 0 {
		warnings = append(warnings, "no hardware cache counters here, so the CPU clock was sampled and there is no miss rate")
		return plan, warnings, nil
	}
	misses := perf.Sampled{Event: o.Counters.Sampled, Frequency: frequency}
	fires, err := misses.Fires()
	if err != nil {
		return plan, append(warnings, fmt.Sprintf("misses are counted, but only the CPU clock was sampled: %v", err)), nil
	}
	if fires { // the clock stays, since Flush+Flush causes no miss to be sampled
		plan.Sampled[0].Frequency = max(1, frequency/clockShare)
	}
	plan.Sampled = append(plan.Sampled, misses)
	return plan, warnings, nil
}

// Capabilities says what sampling and counting can do here, and how to get more.
func Capabilities() (found, advice string) {
	err := perf.Plan{Sampled: []perf.Sampled{{Event: perf.CPUClock, Frequency: 1}}}.Try()
	var counters *Counters
	if err == nil {
		counters, err = FindCounters()
	}
	switch {
	case err != nil:
		return "none: " + err.Error(), ""
	case len(counters.Counted) == 0:
		return "the CPU clock only: no hardware cache counters",
			"--engine sample finds attacks but gives no miss rate, and --engine count cannot run.\n" +
				"In a virtual machine, enable the virtual PMU."
	}
	found = fmt.Sprintf("hardware; the cache events count %s references and misses", counters.Level)
	for _, core := range machine.CoreTypes() {
		found += fmt.Sprintf("\n%s: %d CPUs", core.Name, len(core.CPUs))
	}
	fires, _ := perf.Sampled{Event: counters.Sampled, Frequency: AllowedFrequency(DefaultFrequency)}.Fires()
	if !fires {
		advice = "A trial yielded no sample of a miss. In a virtual machine, the host may filter the cache events."
	}
	return found, advice
}
