package engine

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pinspot/pinspot/ids/internal/alertpcap"
	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/policy"
	"github.com/pinspot/pinspot/ids/internal/proto"
)

// A run is the work on one source.
type run struct {
	*Engine
	ctx         context.Context
	interfaces  []string
	flowOptions flow.Options
	loader      loader
	workers     []*worker
	merger      merger
	files       *fileQueue
	heldFiles   atomic.Int64

	failed    atomic.Bool
	abandoned atomic.Bool // what has been read and not yet inspected is only counted

	// Both the merger and the file hook deliver.
	delivery sync.Mutex
	emit     func(*eve.Record) error
	recorder alertpcap.Recorder // or nil
	counts   Counts
	err      error
}

func newRun(ctx context.Context, e *Engine, source capture.Source, interfaces []string, emit func(*eve.Record) error) *run {
	r := &run{Engine: e, ctx: ctx, interfaces: interfaces, emit: emit}
	r.flowOptions = flow.Options{Protocols: proto.Table, Settings: e.options.Settings, Midstream: e.options.Midstream}
	r.loader = loader{run: r, source: source, untilCensus: r.flowOptions.CensusPeriod()}
	r.loader.fragments.Settings = e.options.Settings
	if r.isLive() {
		r.loader.salt = rand.Uint64()
	}
	r.merger = merger{run: r, policy: policy.New(e.options.Settings, e.options.StateFolder)}
	if e.options.Files != nil {
		r.files = newFileQueue(r)
		r.flowOptions.Files = &r.files.filter
	}
	for number := range e.options.Workers {
		r.workers = append(r.workers, newWorker(r, number))
	}
	return r
}

func (r *run) isLive() bool { return len(r.interfaces) > 0 }

// hurry leaves a moment for what has been read, which is enough unless it is hostile. Live traffic cannot be read
// again, so its backlog takes as long as it needs.
func (r *run) hurry() {
	const grace = 400 * time.Millisecond
	if !r.isLive() || errors.Is(context.Cause(r.ctx), ErrHurry) {
		time.AfterFunc(grace, func() { r.abandoned.Store(true) })
	}
}

// batchSize gives each worker a few scans' worth. With less, the time goes to bringing the tables of
// dozens of matchers back into the cache.
func (r *run) batchSize() int {
	if r.options.BatchSize > 0 {
		return r.options.BatchSize
	}
	const share, mostShares = 1 << 20, 8
	return share*min(len(r.workers), mostShares) - capture.Headroom // so as not to begin another huge page
}

func (r *run) newBatch(size int) *batch {
	return &batch{Batch: capture.Batch{Size: size}, shares: make([][]routed, len(r.workers))}
}

func (r *run) ready(b *batch) {
	if r.recorder != nil {
		b.makeRoomForPlaces()
	}
}

// runAlone does all on one goroutine.
func (r *run) runAlone(size int) {
	for b := r.newBatch(size); r.loader.load(b, func() { r.ready(b) }); {
		r.merger.begin(b)
		r.workers[0].process(b)
		r.merger.end(b)
	}
}

func (r *run) runTogether(size int) {
	// Flows come in bursts, so workers must be able to run well ahead of one another.
	const maxInFlight = 256 << 20
	const workersPerLoader = 4
	inFlight := min(4+len(r.workers), maxInFlight/size)
	free, loaded := make(chan *batch, inFlight), make(chan *batch, inFlight)
	for range inFlight {
		free <- r.newBatch(size)
	}
	var loading, working sync.WaitGroup
	queues := make([]chan *batch, len(r.workers))
	for i, w := range r.workers {
		queues[i] = make(chan *batch, inFlight)
		w.reports = make(chan *report, inFlight)
		working.Go(func() {
			for b := range queues[i] {
				w.process(b)
			}
		})
	}
	for range min(len(r.workers)/workersPerLoader+1, inFlight/2) {
		loading.Go(func() {
			for more := true; more; {
				b := <-free
				more = r.loader.load(b, func() {
					r.ready(b)
					b.dispatch(queues)
					loaded <- b
				})
				if !more {
					free <- b
				}
			}
		})
	}
	go func() {
		loading.Wait()
		close(loaded)
	}()
	for b := range loaded {
		r.merger.merge(b)
		free <- b
	}
	for _, queue := range queues {
		close(queue)
	}
	working.Wait()
}

// fail ends the run, unless err is nil.
func (r *run) fail(err error) {
	if err != nil && r.failed.CompareAndSwap(false, true) {
		r.err = err
		r.abandoned.Store(true)
		r.loader.source.Interrupt()
	}
}

func (r *run) deliver(record *eve.Record) {
	record.Line() // from here on, it is only read
	r.delivery.Lock()
	defer r.delivery.Unlock()
	if r.recorder != nil && record.Alert != nil {
		r.recorder.Alert(record)
	}
	if !r.failed.Load() {
		r.fail(r.emit(record))
	}
	if record.Alert == nil { // alerts share parts
		record.Release()
	}
}

func (r *run) count(more *Counts) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.counts.add(more)
	r.totals.add(more)
}

func (r *run) finish() (Counts, error) {
	for _, w := range r.workers {
		r.fail(w.detector.Rest())
	}
	if r.files != nil {
		r.files.close()
	}
	r.endRecording()
	r.merger.logStats()
	if r.err == nil && r.loader.end != io.EOF { //nolint:errorlint // a wrapped EOF is not a clean end
		r.err = r.loader.end
	}
	if r.err == nil && r.abandoned.Load() { // all had been read, but not inspected
		r.err = r.ctx.Err()
	}
	return r.counts, errors.Join(r.err, r.merger.policy.Save(), r.loader.source.Close())
}
