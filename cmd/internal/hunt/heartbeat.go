package hunt

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
)

const (
	// promptBeat is for the activities of which a hunt has one. The SDK thins it out.
	promptBeat = 200 * time.Millisecond
	// stallTimeout ends an attempt whose storage has stopped answering.
	stallTimeout = 15 * time.Minute
	// maxBeat keeps progress and stalls in sight under a long timeout.
	maxBeat = time.Minute
)

// heartbeat is the position of an activity.
type heartbeat struct {
	Bytes int64 `json:"bytes"`
	Files int64 `json:"files"`
}

// pace is when an activity sends its first heartbeat, and how often the others.
type pace struct{ first, later time.Duration }

// paceOf is sparing, since Temporal Cloud bills each heartbeat and limits their rate. Only in a
// hunt of few shards does the progress within one show, so only that hears early and more often.
func paceOf(shard span) pace {
	third := shard.Hunt.HeartbeatTimeout / 3
	if shard.Plan.Bundles() <= fanOut {
		return pace{min(time.Second, third), min(third, maxBeat)}
	}
	beat := min(2*third, maxBeat)
	return pace{beat, beat}
}

// attend reports the position of work until that returns, stands still for too long, or ctx ends. In the
// last two cases it does not wait, so a system call that never returns keeps no slot of the worker.
func attend[T any](ctx context.Context, p pace, work func(context.Context, *search.Position) (T, error)) (T, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	position := new(search.Position)
	go func() { cancel(beat(ctx, p, position, func(h heartbeat) { activity.RecordHeartbeat(ctx, h) })) }()

	type ending struct {
		value T
		err   error
	}
	ended := make(chan ending, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil { // as the SDK does on its own goroutine
				ended <- ending{err: fmt.Errorf("panic: %v\n%s", fault, debug.Stack())}
			}
		}()
		value, err := work(ctx, position)
		ended <- ending{value, err}
	}()
	select {
	case e := <-ended:
		return e.value, e.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// beat sends heartbeats until ctx ends, or fails once the position has stalled.
func beat(ctx context.Context, p pace, position *search.Position, send func(heartbeat)) error {
	var last heartbeat
	moved := time.Now()
	for wait := p.first; time.Since(moved) < stallTimeout; wait = p.later {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
		bytes, files := position.Load()
		if now := (heartbeat{bytes, files}); now != last {
			last = now
			moved = time.Now()
		}
		send(last)
	}
	return fmt.Errorf("no progress for %v", stallTimeout)
}
