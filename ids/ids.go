// Package ids is a network intrusion detector that runs Suricata and Snort rules on captures and on
// live traffic.
//
// [LoadRules] compiles rules once. An [Engine] runs them on any number of inputs, also at the same
// time, and hands over an [Event] for each alert. On a capture, the events and their order depend
// neither on the number of workers nor on the back end.
package ids

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/engine"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/filter"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/internal/input"
)

// Options configure an [Engine]. The zero value is ready for use.
type Options struct {
	// Workers is how many goroutines follow the flows of one input; 0 means GOMAXPROCS.
	// With 1, an input takes one core.
	Workers int

	// Backend is where the prefilter runs: "cpu", "gpu", or "auto" (or empty), which begins on the CPU and
	// moves to a GPU if the input is long enough to repay its start.
	Backend string

	// Midstream picks up TCP connections whose handshake was not captured, or only one side of them.
	Midstream bool

	// Log adds events of these types to the alerts. [LogTypes] lists them.
	Log []string

	// AlertPayload adds to each alert's record the stream or the payload that it was raised on, and AlertPacket its packet.
	AlertPayload, AlertPacket bool

	// Filter is an expression of tcpdump. Only the packets that pass it are inspected.
	Filter string

	// Indicators, if they are set, raise an alert wherever traffic names one.
	Indicators *Indicators

	// StateFolder is the only place where rules may write: the files that they store, unless there is Extract,
	// and their datasets.
	StateFolder string

	// Extract is a folder in which to store every file that any protocol carries, under its SHA-256.
	Extract string

	// AlertCapture, if it is set, gets a section of pcapng for each input, with the flows that alerted and
	// their alerts as comments. The inputs must then come one at a time.
	AlertCapture io.Writer

	// Files, if it is set, is shown the files that any protocol carries.
	Files *FileHook

	// Progress hears how many more bytes of input, as stored, have been dealt with. Warn gets an
	// [*Omission] for each entry of a directory that is not read, and word of datasets that cannot be saved
	// and of a GPU that "auto" cannot use. Either may be nil, and any goroutine may call them.
	Progress func(bytes int64)
	Warn     func(error)
}

const maxWorkers = 256

// ErrNotCapture is the error of input that is neither pcap nor pcapng.
var ErrNotCapture = capture.ErrNotCapture

// A Handler receives the events of one input, one at a time, and may keep them. An error from it ends
// the run, which returns it.
type Handler func(*Event) error

// An Engine applies rules to traffic. It is safe for concurrent use: each input has flows and
// thresholds of its own.
type Engine struct {
	engine *engine.Engine
	warn   func(error)
	filter capture.Filter // or nil

	passedOver atomic.Uint64
}

// NewEngine fails if an option is wrong, or if it asks for a GPU and none can be used.
func NewEngine(rules *Rules, options Options) (*Engine, error) {
	inner, err := options.forEngine(rules)
	if err != nil {
		return nil, err
	}
	var chosen capture.Filter
	if strings.TrimSpace(options.Filter) != "" {
		chosen, err = filter.Parse(options.Filter)
		if err != nil {
			return nil, err
		}
	}
	e, err := newEngine(rules, inner, options.Warn)
	if err == nil {
		e.filter = chosen
		e.warnOfUnsavedSets(rules)
	}
	return e, err
}

func newEngine(rules *Rules, options engine.Options, warn func(error)) (*Engine, error) {
	e, err := engine.New(rules.program, options)
	if err != nil {
		return nil, err
	}
	if warn == nil {
		warn = func(error) {}
	}
	return &Engine{engine: e, warn: warn}, nil
}

func (o *Options) forEngine(rules *Rules) (inner engine.Options, err error) {
	if o.Workers < 0 || o.Workers > maxWorkers {
		return inner, fmt.Errorf("there can be 1 to %d workers, not %d", maxWorkers, o.Workers)
	}
	inner.Workers = cmp.Or(o.Workers, min(runtime.GOMAXPROCS(0), maxWorkers))
	inner.Settings = rules.set.Settings
	inner.Midstream = o.Midstream || inner.Settings.IsOn(setting.Midstream) || inner.Settings.IsOn(setting.OneSided)
	inner.Progress = o.Progress
	inner.Warn = o.Warn
	inner.StateFolder = o.StateFolder
	err = chooseLogs(&inner, o.Log)
	if err != nil {
		return inner, err
	}
	if err := o.chooseEvidence(&inner); err != nil {
		return inner, err
	}
	inner.Files, err = o.Files.forEngine()
	if err != nil {
		return inner, err
	}
	return inner, inner.Backend.Set(cmp.Or(o.Backend, "auto"))
}

// Read inspects one pcap or pcapng capture, compressed or not.
//
// If the capture is damaged or cut short, or ctx is done, Read still inspects all that it has read, and
// returns the figures of that with the error. The end of ctx also ends a read that blocks, and what would take
// more than a moment longer is counted in [Stats.Abandoned].
func (e *Engine) Read(ctx context.Context, r io.Reader, handle Handler) (Stats, error) {
	return e.run(ctx, capture.NewReader(ctx, "", r), nil, handle)
}

// ReadNamed is [Engine.Read] for a capture with a name, which its events and errors then bear.
func (e *Engine) ReadNamed(ctx context.Context, name string, r io.Reader, handle Handler) (Stats, error) {
	return e.run(ctx, capture.NewReader(ctx, name, r), nil, handle)
}

// ReadFiles is like [Engine.Read] on the named captures and those under the named directories, hidden
// ones too, as one input: flows go on from one file to the next, unless time jumps back. The files of a directory are
// read in the order of their first packets. One that fails does not stop the others.
func (e *Engine) ReadFiles(ctx context.Context, paths []string, handle Handler) (Stats, error) {
	var passedOver atomic.Uint64
	files, err := capture.OpenFiles(ctx, paths, func(omission input.Omission) {
		passedOver.Add(1)
		e.passedOver.Add(1)
		e.warn(new(Omission(omission)))
	})
	if err != nil {
		return Stats{}, err
	}
	e.engine.Expect(files.StoredSize())
	stats, err := e.run(ctx, files, nil, handle)
	stats.PassedOver = passedOver.Load()
	return stats, err
}

// Listen inspects the traffic of a network interface until ctx is done, then all that it has captured, and
// returns the error of ctx. It calls ready, unless that is nil, once packets are being captured. It needs Linux and CAP_NET_RAW.
func (e *Engine) Listen(ctx context.Context, iface string, ready func(), handle Handler) (Stats, error) {
	return e.ListenAll(ctx, []string{iface}, ready, handle)
}

// ListenAll is [Engine.Listen] on several interfaces as one input, so the two directions of a flow may come on two.
func (e *Engine) ListenAll(ctx context.Context, interfaces []string, ready func(), handle Handler) (Stats, error) {
	live, err := capture.Listen(ctx, interfaces, e.engine.Options().Workers, e.filter)
	if err != nil {
		return Stats{}, err
	}
	if ready != nil {
		ready()
	}
	return e.run(ctx, live, slices.Clone(interfaces), handle)
}

// ErrHurry is a cause for [context.WithCancelCause], with which Listen stops as promptly as Read does.
var ErrHurry = engine.ErrHurry

func (e *Engine) run(ctx context.Context, source capture.Source, interfaces []string, handle Handler) (Stats, error) {
	if isLive := len(interfaces) > 0; e.filter != nil && !isLive {
		source = capture.Filtered(source, e.filter)
	}
	counts, err := e.engine.Run(ctx, source, interfaces, func(record *eve.Record) error { return handle(newEvent(record)) })
	return newStats(&counts, e.engine.Options()), err
}

// Reload replaces the rules, also for inputs in progress, which keep their flows, flowbits and thresholds.
func (e *Engine) Reload(rules *Rules) error { return e.engine.Reload(rules.program) }

// Stats returns the sum over all inputs so far, including those in progress.
func (e *Engine) Stats() Stats {
	stats := newStats(new(e.engine.Totals()), e.engine.Options())
	stats.PassedOver = e.passedOver.Load()
	return stats
}

// Close releases the GPU, if one was used. Every input must have ended.
func (e *Engine) Close() error { return e.engine.Close() }
