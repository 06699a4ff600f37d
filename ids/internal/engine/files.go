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
	app.Download
	blank *eve.Record
}

// A fileQueue runs the hook beside the packets, on as many goroutines as there are workers.
type fileQueue struct {
	*run
	wish    app.FileWish
	room    *semaphore.Weighted // bytes of waiting files
	running chan struct{}
	pending sync.WaitGroup
}

func newFileQueue(r *run) *fileQueue {
	hook := r.options.Files
	return &fileQueue{
		run: r, wish: app.FileWish{Wants: hook.Wants, MaxSize: hook.MaxSize},
		room: semaphore.NewWeighted(limit.MaxFileMemory), running: make(chan struct{}, r.options.Workers),
	}
}

// add waits for room on a capture. Live traffic cannot wait, so there the file is counted and lost.
func (q *fileQueue) add(f *file) {
	const overhead = 16 << 10
	cost := min(int64(f.Size+overhead), limit.MaxFileMemory)
	switch {
	case f.Fate != app.Whole:
		q.note(f.Fate, 0)
	case !q.room.TryAcquire(cost) && (q.iface != "" || q.room.Acquire(q.ctx, cost) != nil):
		q.note(app.NoRoom, 0)
	default:
		q.pending.Go(func() {
			q.running <- struct{}{}
			q.inspect(f)
			<-q.running
			q.room.Release(cost)
		})
	}
}

func (q *fileQueue) inspect(f *file) {
	data, fate := f.Open()
	var alerts []*eve.Record
	if fate == app.Whole && !q.failed.Load() {
		f.blank.Files = []eve.File{eve.NewFile(f.Name, data)}
		alerts = q.options.Files.Inspect(q.ctx, data, f.blank)
	}
	for _, alert := range alerts {
		q.deliver(alert)
	}
	q.note(fate, len(alerts))
}

func (q *fileQueue) note(fate app.Fate, alerts int) {
	counts := Counts{Alerts: uint64(alerts)}
	counts.Files[fate]++
	q.count(&counts)
}

func (q *fileQueue) close() { q.pending.Wait() }
