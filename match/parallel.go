package match

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// The bytes that a goroutine takes at a time: enough to be worth waking it for, and few enough that
// all finish together.
const (
	minShare = 64 << 10
	maxShare = 1 << 20
)

// ScanParallel finds the matches of [Matcher.ScanBatch] on several goroutines, which split large
// buffers as well as sharing out small ones. A threads of 0 or less means GOMAXPROCS.
//
// The handler may be called by several goroutines at once, with matches in any order. When one call
// returns false, others may still be under way or about to begin; none is once ScanParallel returns.
func (m *Matcher) ScanParallel(buffers [][]byte, threads int, handle Handler) (finished bool) {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	var total int64
	for _, buffer := range buffers {
		total += int64(len(buffer))
	}
	share := max(int(min(total/int64(threads)/8, maxShare)), minShare, 8*m.MaxLen())
	if threads = int(min(int64(threads), total/int64(share))); threads <= 1 {
		return m.ScanBatch(buffers, handle)
	}

	c := idleCrews.Get().(*crew)
	c.job = job{matcher: m, buffers: buffers, handle: handle, share: share}
	c.working.Add(threads)
	for range threads {
		go c.boundWork()
	}
	c.working.Wait()
	finished = !c.stopped.Swap(false)
	c.job = job{}
	idleCrews.Put(c)
	return finished
}

// A crew is the goroutines of one parallel scan. Crews are reused, with their methods already bound,
// so that a scan allocates nothing.
type crew struct {
	mu sync.Mutex // guards the job's position
	job
	working sync.WaitGroup
	stopped atomic.Bool

	boundWork    func()
	boundDeliver Handler
}

type job struct {
	matcher *Matcher
	buffers [][]byte
	handle  Handler
	share   int

	nextBuffer, nextOffset int
}

var idleCrews = sync.Pool{New: func() any {
	c := new(crew)
	c.boundWork, c.boundDeliver = c.work, c.deliver
	return c
}}

// A task is either the whole buffers from first up to end, or the bytes from from up to to of first.
type task struct {
	first, end int
	from, to   int
}

func (c *crew) work() {
	defer c.working.Done()
	s := c.matcher.newScan()
	defer s.release()
	for t, ok := c.take(); ok && !c.stopped.Load(); t, ok = c.take() {
		if t.end > t.first {
			s.runBatch(c.buffers[:t.end], t.first, c.boundDeliver)
		} else {
			s.startText(t.first)
			s.run(c.buffers[t.first][:t.to], t.from, c.boundDeliver)
		}
	}
}

func (c *crew) deliver(matches []Match) bool {
	if c.stopped.Load() || !c.handle(matches) {
		c.stopped.Store(true)
		return false
	}
	return true
}

func (c *crew) take() (t task, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.nextBuffer == len(c.buffers) {
		return t, false
	}
	t = task{first: c.nextBuffer, end: c.nextBuffer, from: c.nextOffset}
	if size := len(c.buffers[t.first]); size > c.share {
		t.to = t.from + min(c.share, size-t.from)
		if c.nextOffset = t.to; t.to == size {
			c.nextBuffer, c.nextOffset = t.first+1, 0
		}
		return t, true
	}
	for size := 0; t.end < len(c.buffers) && len(c.buffers[t.end]) <= c.share-size; t.end++ {
		size += len(c.buffers[t.end])
	}
	c.nextBuffer = t.end
	return t, true
}
