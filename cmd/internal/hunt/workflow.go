// Package hunt runs searches of an archive on Temporal, which does all scheduling and retrying.
//
//	start -> hunt workflow -+-> plan activity, which signals each part of the plan
//	                        +-> span workflows -> search activities
//	                        +-> finish activity
//
// Only numbers and the location of the hunt's folder pass through Temporal. The shards, and what was
// found in them, are in the folder.
package hunt

import (
	"cmp"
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
	listedSignal   = "PinspotListed"

	earlySearchChange = "early-search"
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
	// An activity that runs in the workflow's worker has no heartbeat.
	localTimeout = 10 * time.Second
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
	progress := folder.Progress{State: folder.Planning, IsPartlyListed: true}
	err := listAndSearch(ctx, r, &progress)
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
	if err := finish(lasting, r, progress); err != nil && progress.Error == "" {
		progress.Error = "the outcome is not stored: " + reasonOf(err)
	}
	if memoErr := publish(lasting, &progress); memoErr != nil {
		return progress, memoErr
	}
	return progress, err
}

// listAndSearch searches each part of the plan as soon as it is stored. If the listing fails, the parts
// so far are searched to their end.
func listAndSearch(ctx workflow.Context, r request, progress *folder.Progress) error {
	d := newDispatcher(ctx, span{Hunt: r}, progress)
	d.isGrowing = true
	growTo := func(plan folder.Plan) {
		d.Plan = plan
		d.Count = plan.Bundles()
		progress.Planned = plan.Amount
	}
	var listErr error
	d.selector.AddFuture(workflow.ExecuteActivity(withActivityOptions(ctx, r, "plan"), planActivity, r), func(f workflow.Future) {
		d.isGrowing = false
		progress.State = folder.Running
		var plan folder.Plan
		listErr = f.Get(ctx, &plan)
		if listErr == nil {
			growTo(plan)
			progress.IsPartlyListed = false
		}
	})
	d.selector.AddReceive(workflow.GetSignalChannel(ctx, listedSignal), func(c workflow.ReceiveChannel, _ bool) {
		var plan folder.Plan
		c.Receive(ctx, &plan)
		isNews := d.isGrowing && plan.Bundles() > d.Count // an attempt that was given up may be late
		if isNews && workflow.GetVersion(ctx, earlySearchChange, workflow.DefaultVersion, 1) == 1 {
			growTo(plan)
		}
	})
	for d.isGrowing && d.Count == 0 {
		d.await(ctx)
	}
	return cmp.Or(d.run(ctx), listErr)
}

// The versions of localFinishChange.
const (
	localIfCancelled workflow.Version = iota + 1
	localFirst
)

// finish stores the outcome, on this worker if it can. In the task queue, that would take two more calls,
// and after a cancelling would wait until the server has dropped every shard.
func finish(ctx workflow.Context, r request, progress folder.Progress) error {
	ctx = withActivityOptions(ctx, r, "finish")
	o := outcome{r.Folder, progress}
	inQueue := func(ctx workflow.Context) error {
		return workflow.ExecuteActivity(ctx, finishActivity, o).Get(ctx, nil)
	}
	here := func(retries temporal.RetryPolicy) error {
		options := workflow.LocalActivityOptions{StartToCloseTimeout: localTimeout, RetryPolicy: &retries}
		return workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, options), finishActivity, o).Get(ctx, nil)
	}
	version := workflow.GetVersion(ctx, localFinishChange, workflow.DefaultVersion, localFirst)
	onCancel := temporal.RetryPolicy{MaximumAttempts: attemptsOnCancel}
	switch {
	case progress.State == folder.Cancelled && version == workflow.DefaultVersion:
		return inQueue(workflow.WithRetryPolicy(ctx, onCancel))
	case progress.State == folder.Cancelled:
		return here(onCancel)
	case version > localIfCancelled && here(temporal.RetryPolicy{MaximumAttempts: 1}) == nil:
		return nil
	}
	return inQueue(ctx)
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
