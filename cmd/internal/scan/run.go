package scan

import (
	"context"
	"sync"
	"sync/atomic"
)

// run is the scan of one input, by any number of workers. It puts their pieces back in order.
//
// A worker does not wait for its turn: it leaves its piece here and goes on with a second one, and
// whoever brings the piece that is due delivers all that are ready. Waiting in turn would put a
// thread's wake-up between every two pieces.
type run struct {
	ctx    context.Context
	source source
	sink   Sink
	over   atomic.Bool // the sink wants no more, or has had the last piece

	mu      sync.Mutex
	changed sync.Cond
	due     int64
	ready   map[int64]*piece

	// These belong to the worker that has the piece that is due.
	window Window
	stats  Stats
	err    error
}

func (r *run) reset(ctx context.Context, source source, sink Sink) {
	if r.ready == nil {
		r.ready, r.changed.L = map[int64]*piece{}, &r.mu
	}
	r.ctx, r.source, r.sink, r.due, r.stats, r.err = ctx, source, sink, 0, Stats{}, nil
	r.over.Store(false)
}

func (r *run) stopped() bool { return r.over.Load() || r.ctx.Err() != nil }

// work scans pieces until there are no more, and returns when those of w are delivered.
func (r *run) work(w *worker) {
	for !r.over.Load() {
		p := r.freePiece(w)
		var more bool
		p.extent, more = r.source.next(w.bufferOf(p))
		if !more {
			break
		}
		w.search(r, p)
		r.submit(p)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for w.pieces[0].busy || w.pieces[1].busy {
		r.changed.Wait()
	}
}

// freePiece prefers the first piece, whose buffer is then the only one in the worker's cache.
func (r *run) freePiece(w *worker) *piece {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		for i := range w.pieces {
			if !w.pieces[i].busy {
				return &w.pieces[i]
			}
		}
		r.changed.Wait()
	}
}

func (r *run) submit(p *piece) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p.busy = true
	if p.number != r.due {
		r.ready[p.number] = p
		return
	}
	for p != nil {
		r.mu.Unlock()
		r.finish(p)
		r.mu.Lock()
		p.busy = false
		r.due++
		p = r.ready[r.due]
		delete(r.ready, r.due)
		r.changed.Broadcast()
	}
}

// deliverEarly waits for the turn of p, which has too many hits to hold, and delivers the first
// ones: those that end at or before done.
func (r *run) deliverEarly(p *piece, hits []Hit, done int64) {
	r.mu.Lock()
	for r.due != p.number {
		r.changed.Wait()
	}
	r.mu.Unlock()
	r.deliver(p, hits, done, false)
}

func (r *run) finish(p *piece) {
	if r.over.Load() {
		return
	}
	r.stats.Bytes += p.to - p.from
	r.deliver(p, p.hits, p.to, p.last)
	r.stats.LineFeeds += p.lineFeeds
	if p.last {
		r.over.Store(true)
		if r.err == nil {
			r.err = p.err
		}
	}
}

func (r *run) deliver(p *piece, hits []Hit, done int64, last bool) {
	if r.over.Load() {
		return
	}
	r.err = r.ctx.Err()
	if r.err != nil {
		r.over.Store(true)
		return
	}
	for i := range hits {
		hits[i].Line += r.stats.LineFeeds + 1
	}
	r.stats.Hits += int64(len(hits))
	r.window = Window{Data: p.data, Offset: p.offset, Hits: hits, Done: done, LineFeeds: r.stats.LineFeeds + p.lineFeeds, Last: last}
	if !r.sink.Take(&r.window) {
		r.over.Store(true)
	}
}
