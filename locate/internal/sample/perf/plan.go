package perf

import (
	"errors"
	"slices"
	"time"
)

// ErrUnsupported is the error of opening events anywhere but on x86-64 Linux.
var ErrUnsupported = errors.New("sampling and counting need x86-64 Linux")

// Plan is the table of events that a Session opens on each thread. All of them leave out the
// kernel, which is what lets a user without privileges open them.
type Plan struct {
	Counted []Event
	Sampled []Sampled
	// StackSize is how much of the stack each sample copies, along with the registers. With 0 a
	// sample is only an address, and mappings are not reported.
	StackSize int
	// Inherit takes in the threads and processes that a thread starts later.
	Inherit bool
	// Patience is how long a ring should be able to wait for Drain.
	Patience time.Duration
}

// Sampled is an event to sample.
type Sampled struct {
	Event
	Frequency int // a second
}

const clockMonotonic = 1

func (p *Plan) commonFlags(onExec bool) Flags {
	flags := ExcludeKernel | ExcludeHV
	if p.Inherit {
		flags |= Inherit
	}
	if onExec {
		flags |= Disabled | EnableOnExec
	}
	return flags
}

func (p *Plan) counterAttr(e Event, onExec bool) Attr {
	return Attr{Type: e.Type, Config: e.Config, ReadFormat: readTimeEnabled | readTimeRunning, Flags: p.commonFlags(onExec)}
}

// samplerAttr asks for no precision. Most Intel cores accept precise_ip for the generic cache events,
// which have no precise form there, and then never sample them.
func (p *Plan) samplerAttr(s Sampled, onExec bool) Attr {
	attr := Attr{
		Type: s.Type, Config: s.Config, Rate: uint64(s.Frequency),
		Fields:     FieldIdentifier | FieldIP | FieldThread | FieldTime | FieldPeriod,
		ReadFormat: readLost,
		Flags:      p.commonFlags(onExec) | ByFrequency | IDOnAll | UseClock,
		Clock:      clockMonotonic,
	}
	if p.StackSize > 0 {
		attr.Fields |= FieldUserRegs | FieldUserStack
		attr.UserRegs, attr.StackSize = generalRegisters, uint32(p.StackSize)
	}
	switch s.Role {
	case Time: // the clock is never multiplexed and runs on every core, so it keeps the books
		if p.StackSize > 0 {
			attr.Flags |= TrackCode | TrackData | TrackModes | TrackNames | TrackExec | TrackTasks
		}
	case Bookkeeping:
		attr.Flags |= TrackTasks
	default:
		attr.Fields |= FieldAddress
	}
	return attr
}

// weaken yields what to try, in order: the attribute, and then the same without the count of lost
// samples, which Linux has had since 6.0.
func weaken(attr Attr) []Attr {
	older := attr
	older.ReadFormat &^= readLost
	return slices.Compact([]Attr{attr, older})
}

// bytesPerSecond is how fast one busy thread fills a ring.
func (p *Plan) bytesPerSecond() (total int) {
	const fixedPart = 64
	const forksAndExits = 5000 // a second, of a shell that does nothing else
	for _, s := range p.Sampled {
		total += s.Frequency * (fixedPart + p.StackSize)
		if s.Role == Bookkeeping {
			total += forksAndExits * fixedPart
		}
	}
	return total
}

// Count is the total of a counted event.
type Count struct {
	Event
	Value uint64
	// Coverage is the share of the time in which the event had a counter. Value is scaled up by it.
	Coverage float64
}

// A reading is what one descriptor of a counter holds.
type reading struct{ value, enabled, running uint64 }

// merge adds the reading of the same thread on another type of core. Each is enabled all the time,
// and runs only while the thread is on its type.
func (r *reading) merge(other reading) {
	r.value, r.enabled, r.running = r.value+other.value, max(r.enabled, other.enabled), r.running+other.running
}

// scale sums the readings of several threads, each scaled for multiplexing.
func scale(e Event, threads []reading) Count {
	var value, enabled, running float64
	for _, r := range threads {
		enabled, running = enabled+float64(r.enabled), running+float64(min(r.running, r.enabled))
		if r.running > 0 {
			value += float64(r.value) * max(1, float64(r.enabled)/float64(r.running))
		}
	}
	count := Count{Event: e, Value: uint64(value + 0.5), Coverage: 1}
	if enabled > 0 {
		count.Coverage = running / enabled
	}
	return count
}

// configs returns the forms of an event to open on a CPU, or for a negative one on any. A hybrid
// CPU needs one for each type of core.
func configs(e Event, types []CoreType, cpu int) (forms []uint64) {
	if len(types) == 0 || !e.IsHardware() {
		return []uint64{e.Config}
	}
	for _, t := range types {
		if cpu < 0 || slices.Contains(t.CPUs, cpu) {
			forms = append(forms, e.Config|uint64(t.PMU)<<pmuShift)
		}
	}
	return forms
}

// Try reports whether the plan's events can be opened, by opening them on the calling thread.
func (p Plan) Try() error {
	p.Inherit, p.Patience = false, 0
	s, err := Open(p)
	if err != nil {
		return err
	}
	return errors.Join(s.Bequeath(), s.Close())
}
