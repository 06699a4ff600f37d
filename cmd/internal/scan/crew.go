package scan

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// crew lets the workers of a job join each other's runs.
//
// The worker that opens a file stays until its run has ended. So the file whose output is due
// always has a worker, however many others wait for it, and the job cannot deadlock.
type crew struct {
	largeFiles atomic.Int32 // spares the mutex while there are only small ones

	mu      sync.Mutex
	changed sync.Cond
	offers  []*offer // oldest first
	leaders int      // workers that may yet open a file
}

type offer struct {
	run     *run
	isLarge bool
	helpers int
	left    sync.WaitGroup
}

func newCrew(workers int) *crew {
	c := &crew{leaders: workers}
	c.changed.L = &c.mu
	return c
}

// lead works on r and lets others join. It returns when all have left.
func (c *crew) lead(r *run, w *worker, isLarge bool) {
	o := &offer{run: r, isLarge: isLarge}
	c.mu.Lock()
	c.offers = append(c.offers, o)
	if isLarge {
		c.largeFiles.Add(1)
	}
	c.changed.Broadcast()
	c.mu.Unlock()

	r.work(w)

	c.mu.Lock()
	c.withdraw(o)
	c.mu.Unlock()
	o.left.Wait()
}

// helpWithLargeFile reports whether there was one.
func (c *crew) helpWithLargeFile(w *worker) bool {
	if c.largeFiles.Load() == 0 {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.offers, func(o *offer) bool { return o.isLarge })
	if i >= 0 {
		c.help(c.offers[i], w)
	}
	return i >= 0
}

// helpUntilDone is for a worker that will open no more files.
func (c *crew) helpUntilDone(w *worker) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.leaders--
	c.changed.Broadcast()
	for c.leaders > 0 {
		if len(c.offers) == 0 {
			c.changed.Wait()
			continue
		}
		c.help(slices.MinFunc(c.offers, func(a, b *offer) int { return cmp.Compare(a.helpers, b.helpers) }), w)
	}
}

// help is called with the mutex held, and lets go of it meanwhile.
func (c *crew) help(o *offer, w *worker) {
	o.helpers++
	o.left.Add(1)
	c.mu.Unlock()
	o.run.work(w)
	c.mu.Lock()
	c.withdraw(o)
	o.left.Done()
}

func (c *crew) withdraw(o *offer) {
	i := slices.Index(c.offers, o)
	if i < 0 {
		return
	}
	if c.offers = slices.Delete(c.offers, i, i+1); o.isLarge {
		c.largeFiles.Add(-1)
	}
}
