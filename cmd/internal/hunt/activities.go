package hunt

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

const (
	// The SDK thins heartbeats out before it sends them.
	heartbeatInterval = 200 * time.Millisecond
	// stallTimeout ends an attempt whose storage has stopped answering.
	stallTimeout = 15 * time.Minute
	// patientAttempts is how often a file's error is taken for one that will pass.
	patientAttempts = 3
)

// heartbeat is the position of an activity.
type heartbeat struct {
	Bytes int64 `json:"bytes"`
	Files int64 `json:"files"`
}

type activities struct {
	storage   *storage.Storage
	searchers *searchers
	log       *slog.Logger
}

func (a *activities) plan(ctx context.Context, r request) (folder.Plan, error) {
	ctx, position, stop := startHeartbeat(ctx)
	defer stop()
	searcher, release, err := a.searchers.acquire(ctx, r)
	if err != nil {
		return folder.Plan{}, err
	}
	defer release()
	return searcher.Plan(ctx, position)
}

func (a *activities) search(ctx context.Context, shard span) (folder.Tally, error) {
	ctx, position, stop := startHeartbeat(ctx)
	defer stop()
	searcher, release, err := a.searchers.acquire(ctx, shard.Hunt)
	if err != nil {
		return folder.Tally{}, err
	}
	defer release()
	began, attempt := time.Now(), activity.GetInfo(ctx).Attempt
	tally, err := searcher.Search(ctx, search.Attempt{
		Plan: shard.Plan, Shard: shard.First, Position: position, Persistent: attempt > patientAttempts,
	})
	if err == nil {
		a.log.Debug("searched", "hunt", string(shard.Hunt.Folder), "shard", shard.First, "attempt", attempt,
			"bytes", tally.Bytes, "records", tally.Records, "took", time.Since(began))
	}
	return tally, err
}

func (a *activities) finish(ctx context.Context, o outcome) error {
	ctx, _, stop := startHeartbeat(ctx)
	defer stop()
	f, err := folder.Open(ctx, a.storage, string(o.Folder))
	if err != nil {
		return err
	}
	return f.WriteOutcome(ctx, o.Progress)
}

// startHeartbeat reports a position until stop is called. If that stands still for too long, it ends
// the context and falls silent, so Temporal moves on even from a system call that never returns.
func startHeartbeat(ctx context.Context) (_ context.Context, position *search.Position, stop func()) {
	position = new(search.Position)
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		ticks := time.NewTicker(heartbeatInterval)
		defer ticks.Stop()
		var last heartbeat
		for moved := time.Now(); time.Since(moved) < stallTimeout; {
			select {
			case <-ctx.Done():
				return
			case <-ticks.C:
			}
			if bytes, files := position.Load(); last != (heartbeat{bytes, files}) {
				last, moved = heartbeat{bytes, files}, time.Now()
			}
			activity.RecordHeartbeat(ctx, last)
		}
		cancel(fmt.Errorf("no progress for %v", stallTimeout))
	}()
	return ctx, position, func() { cancel(nil) }
}
