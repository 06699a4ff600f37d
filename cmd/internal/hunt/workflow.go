// Package hunt runs searches of an archive on Temporal, which does all scheduling and retrying.
//
//	start -> hunt workflow -> plan activity -> span workflows -> search activities -> finish activity
//
// Only numbers and the location of the hunt's folder pass through Temporal. The shards, and what was
// found in them, are in the folder.
package hunt

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// These names, the types that go with them and the order of a workflow's steps are in the history
// of every running hunt. A change needs workflow.GetVersion, which the replay test holds to.
const (
	huntWorkflow   = "PinspotHunt"
	spanWorkflow   = "PinspotSpan"
	planActivity   = "PinspotPlan"
	searchActivity = "PinspotSearch"
	finishActivity = "PinspotFinish"

	localFinishChange = "local-finish"

	// Memos let a client follow a hunt while no worker runs, which a query would need.
	folderMemo   = "folder"
	progressMemo = "progress"
)

// request is the input of a hunt.
type request struct {
	Folder           folder.Path   `json:"folder"`
	Started          time.Time     `json:"started"` // tells the hunt from an earlier one in the same place
	HeartbeatTimeout time.Duration `json:"heartbeat_timeout"`
	FanOut           int           `json:"fan_out"`
}

// outcome is the input of the finish activity.
type outcome struct {
	Folder   folder.Path     `json:"folder"`
	Progress folder.Progress `json:"progress"`
}

const (
	// An activity may take as long as its file needs, provided that it heartbeats.
	activityTimeout = 30 * 24 * time.Hour
	// With the pauses between them, the attempts outlast an outage of about an hour.
	maxAttempts = 60
	maxPause    = time.Minute
	// A store that cannot be written may be why a hunt was cancelled.
	attemptsOnCancel = 3
	timeoutOnCancel  = 10 * time.Second
)

func withActivityOptions(ctx workflow.Context, r request, id string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		ActivityID:          id,
		StartToCloseTimeout: activityTimeout,
		HeartbeatTimeout:    r.HeartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: maxPause, MaximumAttempts: maxAttempts},
	})
}

func runHunt(ctx workflow.Context, r request) (folder.Progress, error) {
	var plan folder.Plan
	progress := folder.Progress{State: folder.Running}
	err := workflow.ExecuteActivity(withActivityOptions(ctx, r, "plan"), planActivity, r).Get(ctx, &plan)
	if err == nil {
		progress.Planned = plan.Amount
		err = searchSpan(ctx, span{Hunt: r, Plan: plan, Count: plan.Shards}, &progress)
	}
	switch {
	case temporal.IsCanceledError(err):
		progress.State = folder.Cancelled
	case err != nil:
		progress.State, progress.Error = folder.Failed, reasonOf(err)
	case progress.Done.Failures > 0:
		progress.State = folder.Incomplete
	default:
		progress.State = folder.Complete
	}
	progress.Ended = workflow.Now(ctx)

	lasting, _ := workflow.NewDisconnectedContext(ctx)
	if err := finish(lasting, r, progress).Get(lasting, nil); err != nil && progress.Error == "" {
		progress.Error = "the outcome is not stored: " + reasonOf(err)
	}
	if memoErr := publish(lasting, &progress); memoErr != nil {
		return progress, memoErr
	}
	return progress, err
}

// finish stores the outcome. That of a cancelled hunt does not go through the task queue, where it
// would wait until the server has dropped every cancelled shard.
func finish(ctx workflow.Context, r request, progress folder.Progress) workflow.Future {
	ctx = withActivityOptions(ctx, r, "finish")
	if progress.State != folder.Cancelled {
		return workflow.ExecuteActivity(ctx, finishActivity, outcome{r.Folder, progress})
	}
	retries := temporal.RetryPolicy{MaximumAttempts: attemptsOnCancel}
	if workflow.GetVersion(ctx, localFinishChange, workflow.DefaultVersion, 1) == workflow.DefaultVersion {
		return workflow.ExecuteActivity(workflow.WithRetryPolicy(ctx, retries), finishActivity, outcome{r.Folder, progress})
	}
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: timeoutOnCancel, RetryPolicy: &retries})
	return workflow.ExecuteLocalActivity(ctx, finishActivity, outcome{r.Folder, progress})
}

func publish(ctx workflow.Context, progress *folder.Progress) error {
	return workflow.UpsertMemo(ctx, map[string]any{progressMemo: progress})
}

// reasonOf drops Temporal's wrapping from an error.
func reasonOf(err error) string {
	if timeout, ok := errors.AsType[*temporal.TimeoutError](err); ok {
		return timeout.Message()
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	return err.Error()
}
