package engine

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A FileHook looks at whole files.
type FileHook struct {
	Wants   func(head []byte) bool
	MaxSize int

	// Inspect gets a blank alert about the file, and returns those to raise.
	Inspect func(ctx context.Context, data []byte, blank *eve.Record) []*eve.Record
}

type file struct {
	app.Gathered
	blank *eve.Record
}

// A fileQueue runs the hook beside the packets, on as many goroutines as there are workers.
type fileQueue struct {
	*run
	filter  app.FileFilter
	room    *semaphore.Weighted // bytes of waiting files
	running chan struct{}
	pending sync.WaitGroup
}

func newFileQueue(r *run) *fileQueue {
	hook := r.options.Files
	return &fileQueue{
		run: r, filter: app.FileFilter{Wants: hook.Wants, MaxSize: hook.MaxSize},
		room: semaphore.NewWeighted(limit.MaxFileMemory), running: make(chan struct{}, r.options.Workers),
	}
}

func (q *fileQueue) add(f *file) {
	const overhead = 16 << 10
	if f.Outcome != app.Whole {
		q.note(f.Outcome, 0)
		return
	}
	cost := min(int64(f.Size()+overhead), limit.MaxFileMemory)
	hasRoom := q.reserve(cost)
	if !hasRoom {
		q.note(app.NoRoom, 0)
		return
	}
	q.pending.Go(func() {
		q.running <- struct{}{}
		q.unpack(f)
		<-q.running
		q.room.Release(cost)
	})
}

func (q *fileQueue) unpack(f *file) {
	if q.abandoned.Load() {
		q.note(app.Incomplete, 0)
		return
	}
	for unpacked := range f.Unpack() {
		q.inspect(unpacked, *f.blank)
	}
}

// reserve waits for room on a capture. Live traffic cannot wait, so there the file is counted and lost.
func (q *fileQueue) reserve(cost int64) bool {
	if q.room.TryAcquire(cost) {
		return true
	}
	return !q.isLive() && q.room.Acquire(q.ctx, cost) == nil
}

func (q *fileQueue) inspect(f app.Unpacked, blank eve.Record) {
	var alerts []*eve.Record
	if f.Outcome == app.Whole && !q.failed.Load() {
		blank.Files = []eve.File{eve.NewFile(f.Name, f.Data)}
		alerts = q.options.Files.Inspect(q.ctx, f.Data, &blank)
	}
	for _, alert := range alerts {
		q.deliver(alert)
	}
	q.note(f.Outcome, len(alerts))
}

func (q *fileQueue) note(outcome app.Outcome, alerts int) {
	counts := Counts{Alerts: uint64(alerts)}
	counts.Files[outcome]++
	q.count(&counts)
}

func (q *fileQueue) close() { q.pending.Wait() }
