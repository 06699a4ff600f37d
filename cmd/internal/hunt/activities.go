package hunt

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// patientAttempts is how often a file's error is taken for one that will pass.
const patientAttempts = 3

type activities struct {
	storage   *storage.Storage
	searchers *searchers
	lookout   *lookout
	log       *slog.Logger
}

func (a *activities) plan(ctx context.Context, r request) (folder.Plan, error) {
	ctx, leave := a.lookout.watch(ctx, huntOf(ctx))
	defer leave()
	return attend(ctx, pace{promptBeat, promptBeat}, func(ctx context.Context, position *search.Position) (folder.Plan, error) {
		searcher, release, err := a.searchers.acquire(ctx, r)
		if err != nil {
			return folder.Plan{}, err
		}
		defer release()
		return searcher.Plan(ctx, position)
	})
}

func (a *activities) search(ctx context.Context, shard span) (folder.Tally, error) {
	ctx, leave := a.lookout.watch(ctx, huntOf(ctx))
	defer leave()
	return attend(ctx, paceOf(shard), func(ctx context.Context, position *search.Position) (folder.Tally, error) {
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
	})
}

func (a *activities) finish(ctx context.Context, o outcome) error {
	_, err := attend(ctx, pace{promptBeat, promptBeat}, func(ctx context.Context, _ *search.Position) (struct{}, error) {
		f, err := folder.Open(ctx, a.storage, string(o.Folder))
		if err == nil {
			err = f.WriteOutcome(ctx, o.Progress)
		}
		return struct{}{}, err
	})
	return err
}

// huntOf returns the id of an activity's hunt, with which those of its spans start.
func huntOf(ctx context.Context) string {
	id, _, _ := strings.Cut(activity.GetInfo(ctx).WorkflowExecution.ID, "/")
	return id
}
