package hunt

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/sdk/temporal"
)

// lookoutInterval bounds how long a shard outlives the cancelling of its hunt.
const lookoutInterval = 2 * time.Second

// errStopping is benign, which keeps it out of a worker's log.
var errStopping = temporal.NewApplicationErrorWithOptions("the hunt has been stopped", "",
	temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})

// lookout ends a worker's activities when their hunt stops. Temporal would say so only in answer to
// a heartbeat of each, and those are rare. This asks once for each hunt, however many shards it has here.
type lookout struct {
	isStopping func(ctx context.Context, hunt string) bool

	mu      sync.Mutex
	watched map[*watchedActivity]struct{}
}

type watchedActivity struct {
	hunt   string
	cancel context.CancelCauseFunc
}

func newLookout(isStopping func(ctx context.Context, hunt string) bool) *lookout {
	return &lookout{isStopping: isStopping, watched: map[*watchedActivity]struct{}{}}
}

// watch returns a context that ends when the hunt stops.
func (l *lookout) watch(ctx context.Context, hunt string) (_ context.Context, leave func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	a := &watchedActivity{hunt, cancel}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watched[a] = struct{}{}
	return ctx, func() {
		cancel(nil)
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.watched, a)
	}
}

func (l *lookout) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookoutInterval):
		}
		for hunt, cancels := range l.byHunt() {
			if !l.isStopping(ctx, hunt) {
				continue
			}
			for _, cancel := range cancels {
				cancel(errStopping)
			}
		}
	}
}

func (l *lookout) byHunt() map[string][]context.CancelCauseFunc {
	l.mu.Lock()
	defer l.mu.Unlock()
	cancels := map[string][]context.CancelCauseFunc{}
	for a := range l.watched {
		cancels[a.hunt] = append(cancels[a.hunt], a.cancel)
	}
	return cancels
}
