package engine

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/policy"
)

// A run is the work on one source.
type run struct {
	*Engine
	ctx     context.Context
	iface   string
	loader  loader
	workers []*worker
	merger  merger
	files   *fileQueue

	failed atomic.Bool

	// Both the merger and the file hook deliver.
	delivery sync.Mutex
	emit     func(*eve.Record) error
	counts   Counts
	err      error
}

func newRun(ctx context.Context, e *Engine, source capture.Source, iface string, emit func(*eve.Record) error) *run {
	r := &run{Engine: e, ctx: ctx, iface: iface, emit: emit}
	r.loader = loader{run: r, source: source}
	r.merger = merger{run: r, policy: policy.New()}
	options := flow.Options{Midstream: e.options.Midstream, Usage: new(flow.Usage)}
	if e.options.Files != nil {
		r.files = newFileQueue(r)
		options.Files = &r.files.wish
	}
	for shard := range e.options.Workers {
		r.workers = append(r.workers, &worker{run: r, shard: shard, tracker: flow.NewTracker(options)})
	}
	return r
}

// batchSize keeps one worker's batch in its cache, and gives each of many a share that is worth waking for.
func (r *run) batchSize(chunk int) int {
	if r.options.BatchSize > 0 {
		return r.options.BatchSize
	}
	return chunk * min(len(r.workers), 4)
}

func (r *run) newBatch(size int) *batch {
	return &batch{Batch: capture.Batch{Size: size}, shares: make([]share, len(r.workers)), done: make(chan struct{}, 1)}
}

// runAlone does all on one goroutine.
func (r *run) runAlone(size int) {
	for b := r.newBatch(size); r.loader.load(b, func() {}); {
		r.workers[0].process(b)
		r.merger.merge(b)
	}
}

func (r *run) runTogether(size int) {
	// Flows come in bursts, so workers must be able to run well ahead of one another.
	const maxInFlight = 256 << 20
	inFlight := max(min(8*len(r.workers), maxInFlight/size), 4)
	free, loaded := make(chan *batch, inFlight), make(chan *batch, inFlight)
	for range inFlight {
		free <- r.newBatch(size)
	}
	var loading, working sync.WaitGroup
	queues := make([]chan *batch, len(r.workers))
	for i, w := range r.workers {
		queues[i] = make(chan *batch, inFlight)
		working.Go(func() {
			for b := range queues[i] {
				w.process(b)
				b.leave()
			}
		})
	}
	for range (len(r.workers) + 1) / 2 {
		loading.Go(func() {
			for more := true; more; {
				b := <-free
				if more = r.loader.load(b, func() { b.dispatch(queues); loaded <- b }); !more {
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
		<-b.done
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
	}
}

func (r *run) deliver(record *eve.Record) {
	r.delivery.Lock()
	defer r.delivery.Unlock()
	if !r.failed.Load() {
		r.fail(r.emit(record))
	}
}

func (r *run) count(more *Counts) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.counts.add(more)
	r.totals.add(more)
}

func (r *run) finish() (Counts, error) {
	if r.files != nil {
		r.files.close()
	}
	if r.err == nil && r.loader.end != io.EOF { //nolint:errorlint // a wrapped EOF is not a clean end
		r.err = r.loader.end
	}
	return r.counts, errors.Join(r.err, r.loader.source.Close())
}
