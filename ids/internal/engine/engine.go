// Package engine runs the detector's stages on many cores.
//
//	loaders           workers                          the caller's goroutine
//	read, decode  ->  follow flows, scan, evaluate  ->  merge, apply the policy, emit
//
// Input moves in batches. Loaders take them in turn, and do side by side all that does not depend on the
// batch before. Each worker has the flows of some shards, and sees its packets of every batch in order.
// Every result bears the number of the packet that caused it and is merged by that, so the output is
// the same however many workers there are.
package engine

import (
	"context"
	"errors"
	"io"
	"maps"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/detect"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/filestore"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/watchlist"
	"github.com/pinspot/pinspot/internal/backend"
)

// Options configure an Engine.
type Options struct {
	Workers      int // at least 1
	Backend      backend.Kind
	Midstream    bool
	LogFlows     bool
	LogAnomalies bool
	LogFiles     bool
	LogStats     bool
	Log          app.Protocols // whose transactions get records
	Files        *FileHook
	Details      eve.Details
	Indicators   *watchlist.List // or nil
	AlertCapture io.Writer       // or nil

	// FileFolder is where files are stored, or nil. They are those that rules pick, or with StoresAll all.
	FileFolder *filestore.Folder
	StoresAll  bool

	StateFolder string // for the sets that rules save; may be empty

	Progress    func(bytes int64)
	Warn        func(error)         // or nil
	Explanation *detect.Explanation // needs one worker
	Settings    setting.Values
	BatchSize   int  // 0 chooses
	EagerForGPU bool // see [backend.Options.Eager]
}

// An Engine may do several runs at once.
type Engine struct {
	options Options
	backend *backend.Backend

	mutex  sync.Mutex
	rules  *loadedRules // nil once closed
	totals Counts
}

// New fails if the back end cannot be used.
func New(program *detect.Program, options Options) (*Engine, error) {
	options.Workers = min(options.Workers, flow.Shards)
	e := &Engine{options: options}
	e.backend = backend.Open(backend.Options{
		Kind: options.Backend, ExpectedBytes: -1, Threads: options.Workers, Warn: options.Warn, Eager: options.EagerForGPU,
	})
	var err error
	e.rules, err = e.load(program)
	if err != nil {
		return nil, errors.Join(err, e.backend.Close())
	}
	return e, nil
}

var errClosed = errors.New("the engine is closed")

// Reload replaces the rules from the next batch on. Flows, variables and thresholds stay.
func (e *Engine) Reload(program *detect.Program) error {
	rules, err := e.load(program)
	if err != nil {
		return err
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.rules == nil {
		return errors.Join(errClosed, rules.release())
	}
	e.rules, rules = rules, e.rules
	return rules.release()
}

// acquire returns the current rules, to be released, or nil.
func (e *Engine) acquire() *loadedRules {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.rules != nil {
		e.rules.users.Add(1)
	}
	return e.rules
}

// Expect says that a run is about to read so many bytes, from which the back end judges whether a GPU will pay.
func (e *Engine) Expect(bytes int64) { e.backend.Expect(bytes) }

// Totals returns the counts of all runs so far, including those in progress.
func (e *Engine) Totals() Counts {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	totals := e.totals
	totals.Tally = maps.Clone(totals.Tally)
	return totals
}

// Close frees the back end. The runs must have returned.
func (e *Engine) Close() error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	rules := e.rules
	e.rules = nil
	if rules == nil {
		return nil
	}
	return errors.Join(rules.release(), e.backend.Close(), e.options.FileFolder.Close())
}

// ErrHurry is a cause for the end of a context, with which a live run gives up its backlog as a capture's does.
var ErrHurry = errors.New("asked to stop at once")

// Run reads a source to its end or until ctx is done, and then inspects what is left of the open flows.
// There are no interfaces for a capture. An error from emit ends the run at once. It may keep only the records of alerts.
func (e *Engine) Run(ctx context.Context, source capture.Source, interfaces []string, emit func(*eve.Record) error) (Counts, error) {
	rules := e.acquire()
	if rules == nil {
		return Counts{}, errors.Join(errClosed, source.Close())
	}
	r := newRun(ctx, e, source, interfaces, emit)
	r.fail(r.startRecording())
	defer context.AfterFunc(ctx, r.hurry)()
	size := r.batchSize()
	r.fail(rules.release())
	if len(r.workers) == 1 {
		r.runAlone(size)
	} else {
		r.runTogether(size)
	}
	return r.finish()
}

// Options returns those that are in force.
func (e *Engine) Options() *Options { return &e.options }
