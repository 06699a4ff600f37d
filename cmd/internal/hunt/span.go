package hunt

import (
	"errors"
	"fmt"
	"strconv"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// The workflows of a hunt form a tree, in which none has more than fanOut activities or children.
// So each stays far below Temporal's limits (2,000 pending, 51,200 events), however large the
// archive. A chain that continued as new would do too, but would make every worker wait for the
// slowest shard of each link.
const (
	fanOut = 250
	// A workflow keeps children going that hold this many times fanOut shards, and at least two.
	spansAhead = 16
)

// span is a run of consecutive shards.
type span struct {
	Hunt  request     `json:"hunt"`
	Plan  folder.Plan `json:"plan"`
	First int         `json:"first"`
	Count int         `json:"count"`
}

func (s span) String() string {
	if s.Count == 1 {
		return fmt.Sprintf("shard %d", s.First)
	}
	return fmt.Sprintf("shards %d to %d", s.First, s.First+s.Count-1)
}

// parts returns the size of the spans that s falls into, and how many to run at once.
func (s span) parts() (size, atOnce int) {
	for size = 1; size*s.Hunt.FanOut < s.Count; {
		size *= s.Hunt.FanOut
	}
	return size, max(2, spansAhead*s.Hunt.FanOut/size)
}

func runSpan(ctx workflow.Context, s span) (folder.Tally, error) {
	progress := folder.Progress{State: folder.Running}
	err := searchSpan(ctx, s, &progress)
	if temporal.IsCanceledError(err) {
		err = temporal.NewCanceledError(progress.Done)
	}
	return progress.Done, err
}

// searchSpan adds each part of s to progress as it ends. A part that is given up is a failure like
// that of a file, and the others go on.
func searchSpan(ctx workflow.Context, s span, progress *folder.Progress) error {
	size, atOnce := s.parts()
	selector, running := workflow.NewSelector(ctx), 0
	for next, end := s.First, s.First+s.Count; ; {
		for ; running < atOnce && next < end && ctx.Err() == nil; next += size {
			part := span{s.Hunt, s.Plan, next, min(size, end-next)}
			running++
			selector.AddFuture(startPart(ctx, part), func(f workflow.Future) {
				running--
				progress.Done.Add(tallyOf(ctx, part, f))
			})
		}
		if running == 0 {
			if err := ctx.Err(); err != nil && progress.Done.Shards < s.Count {
				return err
			}
			return nil
		}
		if err := publish(ctx, progress); err != nil {
			return err
		}
		for selector.Select(ctx); selector.HasPending(); {
			selector.Select(ctx)
		}
	}
}

func startPart(ctx workflow.Context, part span) workflow.Future {
	if part.Count == 1 {
		return workflow.ExecuteActivity(withActivityOptions(ctx, part.Hunt, strconv.Itoa(part.First)), searchActivity, part)
	}
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:          fmt.Sprintf("%s/%d+%d", workflow.GetInfo(ctx).WorkflowExecution.ID, part.First, part.Count),
		WaitForCancellation: true,
	})
	return workflow.ExecuteChildWorkflow(ctx, spanWorkflow, part)
}

func tallyOf(ctx workflow.Context, part span, ended workflow.Future) (tally folder.Tally) {
	err := ended.Get(ctx, &tally)
	if cancelled, ok := errors.AsType[*temporal.CanceledError](err); ok && ctx.Err() != nil {
		_ = cancelled.Details(&tally) // a child says how far it came, and an activity has nothing to say
	} else if err != nil {
		tally.Fail(folder.Failure{Path: folder.Path(part.String()), Reason: "given up: " + reasonOf(err)})
	}
	return tally
}
