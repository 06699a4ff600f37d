package pipeline

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/pinspot/pinspot/match"
	"github.com/pinspot/pinspot/match/gpu/internal/cuda"
	"github.com/pinspot/pinspot/match/gpu/internal/kernels"
)

const (
	// lanesPerCard keep the link busy while one job is searched and another is delivered.
	lanesPerCard = 4
	// maxWorkersPerCard is more than it takes to fill a link from ordinary memory.
	maxWorkersPerCard = 32
	// denseBytesPerRecord is where delivering the matches begins to take as long as copying the text.
	denseBytesPerRecord = 1024
)

// A scan is one call of Scan.
//
// One worker can keep the link busy with pinned text in which matches are rare, and more would only
// spin. So the caller begins alone, and helpers are recruited for staging and for dense matches.
type scan struct {
	*Scanner
	jobs    cursor
	handle  match.Handler
	stopped atomic.Bool
	failure atomic.Pointer[error]

	vacancies atomic.Int32
	helpers   sync.WaitGroup
}

// Scan delivers every match in buffers, in any order, on up to threads goroutines of which the
// caller's is one.
func (s *Scanner) Scan(buffers [][]byte, threads int, handle match.Handler) error {
	if s.closed() {
		return errClosed
	}
	sc := &scan{Scanner: s, jobs: cursor{pool: s.pool, buffers: buffers}, handle: handle}
	for _, buffer := range buffers {
		sc.jobs.left += len(buffer)
	}
	return sc.run(threads)
}

func (sc *scan) run(threads int) error {
	cards := len(sc.pool.cards)
	sc.vacancies.Store(int32(min(threads-1, maxWorkersPerCard*cards, sc.jobs.left/sc.pool.sizes.Job)))
	sc.work(lanesPerCard * cards)
	sc.helpers.Wait()
	if err := sc.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (sc *scan) recruit() {
	for sc.vacancies.Load() > 0 && sc.vacancies.Add(-1) >= 0 {
		sc.helpers.Go(func() { sc.work(1) })
	}
}

// A flight is a job on its way.
type flight struct {
	job    job
	card   *card
	lane   *lane // nil if none could be had
	text   cuda.Pointer
	engine Engine
	err    error // once set, the card has no more part in the job
}

// A worker is one goroutine's part of a scan. Scanners keep them for their memory.
type worker struct {
	*scan
	ring    []flight
	batch   []match.Match
	pieceAt []int32 // see indexPieces
}

// work scans until the jobs run out, with up to depth of them in flight.
func (sc *scan) work(depth int) {
	w, ok := sc.workers.Get().(*worker)
	if !ok {
		w = &worker{batch: make([]match.Match, 0, batchSize)}
	}
	if len(w.ring) < depth {
		w.ring = make([]flight, depth)
	}
	w.scan = sc
	defer w.retire()

	for started, finished := 0, 0; !sc.stopped.Load(); finished++ {
		for ; started < finished+depth && sc.jobs.next(&w.ring[started%depth].job, int(sc.reach.Load())); started++ {
			w.start(&w.ring[started%depth])
		}
		if finished == started {
			break
		}
		f := &w.ring[finished%depth]
		w.collect(f, f.job.whole())
		f.land()
	}
}

// retire waits for what is still in flight after an early end, since it reads the caller's memory.
func (w *worker) retire() {
	for i := range w.ring {
		f := &w.ring[i]
		if f.lane != nil {
			if err := f.lane.stream.Wait(); err != nil {
				_ = f.card.fail(err) // the next scan hears of it
			}
			f.land()
		}
		f.job.buffers = nil
	}
	pool := &w.workers
	w.scan = nil
	pool.Put(w)
}

func (f *flight) land() {
	if f.lane != nil {
		f.card.release(f.lane)
		f.lane = nil
	}
}

func (w *worker) start(f *flight) {
	if !f.job.direct {
		w.recruit()
	}
	f.card, f.engine = w.pool.leastBusy(), w.firstEngine()
	if f.lane, f.err = f.card.acquire(w.pool.sizes); f.err == nil {
		f.text, f.err = f.lane.feed(&f.job, w.options.Mapped)
	}
	w.launch(f, f.job.whole())
}

func (w *worker) launch(f *flight, win window) {
	if f.err == nil {
		f.err = w.queue(f.lane, f.engine, f.text, win)
	}
	if f.err == nil {
		f.err = f.lane.queuePublish()
	}
}

// collect waits for a window that was launched, and sees to it that its matches are delivered.
func (w *worker) collect(f *flight, win window) {
	if f.lane != nil {
		f.err = cmp.Or(f.err, f.lane.stream.Wait())
	}
	if f.err != nil {
		w.survive(f, win)
		return
	}
	status := f.lane.status()
	if status.Rounds > uint64(w.budget(win)) {
		f.engine = w.afterDefeat()
		w.rescan(f, win)
		return
	}
	if w.noteDensity(win, status.Records); status.Records > uint64(win.size()/denseBytesPerRecord) {
		w.recruit()
	}
	switch {
	case status.Records > uint64(w.pool.sizes.Records):
		w.divide(f, win, status.Records)
	case status.Unverified > w.verifiable(win):
		w.scanOnCPU(&f.job, win)
	default:
		w.fetchAndDeliver(f, win)
	}
}

func (w *worker) fetchAndDeliver(f *flight, win window) {
	var records []kernels.Record
	if records, f.err = f.lane.records(); f.err != nil {
		w.survive(f, win)
		return
	}
	w.markUsed(f.engine)
	w.deliver(&f.job, win.base(), records)
}

// rescan scans a window of a job whose text is already within the card's reach.
func (w *worker) rescan(f *flight, win window) {
	switch {
	case w.stopped.Load():
	case f.engine == cpu:
		w.scanOnCPU(&f.job, win)
	default:
		w.launch(f, win)
		w.collect(f, win)
	}
}

// divide scans a window that has overflowed the result buffer again, in parts that should each fill
// about half of it.
func (w *worker) divide(f *flight, win window, records uint64) {
	sizes := w.pool.sizes
	if win.size() <= sizes.MinWindow {
		w.scanOnCPU(&f.job, win)
		return
	}
	parts := int(2 * records / uint64(sizes.Records))
	step := max(win.size()/parts+1, sizes.MinWindow)
	for after := win.after; after < win.end; after += step {
		w.rescan(f, window{after, min(after+step, win.end)})
	}
}

// survive deals with a window whose card has failed.
func (w *worker) survive(f *flight, win window) {
	err := f.card.fail(f.err)
	if w.options.OnFailure == nil {
		w.failure.CompareAndSwap(nil, &err)
		w.stopped.Store(true)
		return
	}
	w.warned[f.card.index].Do(func() { w.options.OnFailure(err) })
	w.scanOnCPU(&f.job, win)
}

func (s *Scanner) markUsed(engine Engine) {
	if s.used.Load()&uint32(engine) == 0 { // mostly a read, so that the workers can share the line
		s.used.Or(uint32(engine))
	}
}
