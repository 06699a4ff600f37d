package hunt

import (
	"context"
	"log/slog"
	"math"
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
		announce := func(plan folder.Plan) { a.announce(ctx, plan) }
		return searcher.Plan(ctx, search.Planning{Position: position, PartTime: partTime, Announce: announce})
	})
}

// The first part of a plan comes soon, and each takes a quarter longer than the last. So a hunt's
// history holds under 70 of them, even after a month of listing.
const (
	firstPartTime  = 250 * time.Millisecond
	partTimeGrowth = 1.25
)

func partTime(part int) time.Duration {
	return time.Duration(float64(firstPartTime) * math.Pow(partTimeGrowth, float64(part)))
}

// announce may fail, since the next signal or the activity's result says the same and more.
func (a *activities) announce(ctx context.Context, plan folder.Plan) {
	hunt := activity.GetInfo(ctx).WorkflowExecution
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := activity.GetClient(ctx).SignalWorkflow(ctx, hunt.ID, hunt.RunID, listedSignal, plan)
	a.log.Debug("listed", "hunt", hunt.ID, "shards", plan.Shards, "files", plan.Files, "error", err)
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
			Bundle: shard.First, Position: position, Persistent: attempt > patientAttempts,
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
