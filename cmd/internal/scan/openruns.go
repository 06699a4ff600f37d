package scan

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// openRuns are the runs of a job that its other workers may join.
//
// The worker that opens a file stays until its run has ended. So the file whose output is due
// always has a worker, however many others wait for it, and the job cannot deadlock.
type openRuns struct {
	largeFiles atomic.Int32 // spares the mutex while there are only small ones

	mu      sync.Mutex
	changed sync.Cond
	runs    []*openRun // oldest first
	openers int        // workers that may yet open a file
}

type openRun struct {
	run     *run
	isLarge bool
	helpers int
	left    sync.WaitGroup
}

func newOpenRuns(workers int) *openRuns {
	o := &openRuns{openers: workers}
	o.changed.L = &o.mu
	return o
}

// share works on r and lets others join. It returns when all have left.
func (o *openRuns) share(r *run, w *worker, isLarge bool) {
	shared := &openRun{run: r, isLarge: isLarge}
	o.mu.Lock()
	o.runs = append(o.runs, shared)
	if isLarge {
		o.largeFiles.Add(1)
	}
	o.changed.Broadcast()
	o.mu.Unlock()

	r.work(w)

	o.mu.Lock()
	o.remove(shared)
	o.mu.Unlock()
	shared.left.Wait()
}

// helpWithLargeFiles returns when none is open.
func (o *openRuns) helpWithLargeFiles(w *worker) {
	if o.largeFiles.Load() == 0 {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.largeFiles.Load() > 0 {
		oldest := slices.IndexFunc(o.runs, func(r *openRun) bool { return r.isLarge })
		o.help(o.runs[oldest], w)
	}
}

// helpUntilDone is for a worker that will open no more files.
func (o *openRuns) helpUntilDone(w *worker) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.openers--
	o.changed.Broadcast()
	for o.openers > 0 {
		if len(o.runs) == 0 {
			o.changed.Wait()
			continue
		}
		o.help(slices.MinFunc(o.runs, func(a, b *openRun) int { return cmp.Compare(a.helpers, b.helpers) }), w)
	}
}

// help is called with the mutex held, and lets go of it meanwhile.
func (o *openRuns) help(r *openRun, w *worker) {
	r.helpers++
	r.left.Add(1)
	o.mu.Unlock()
	r.run.work(w)
	o.mu.Lock()
	o.remove(r)
	r.left.Done()
}

func (o *openRuns) remove(r *openRun) {
	i := slices.Index(o.runs, r)
	if i < 0 {
		return
	}
	o.runs = slices.Delete(o.runs, i, i+1)
	if r.isLarge {
		o.largeFiles.Add(-1)
	}
}
