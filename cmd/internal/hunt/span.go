package hunt

import (
	"errors"
	"fmt"
	"strconv"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// The workflows of a hunt form a tree, in which none has more than fanOut parts of one size, beside
// those that the listing has cut short. Only the root, whose span grows, has parts of several sizes.
// So each stays far below Temporal's limits (2,000 pending, 51,200 events), however large the
// archive. A chain that continued as new would do too, but would make every worker wait for the
// slowest shard of each link.
const (
	fanOut = 250
	// A workflow keeps children going that hold this many times fanOut shards, and at least two.
	spansAhead = 16
)

// span is a run of consecutive shards. To the workflows, a bundle of them is one.
type span struct {
	Hunt  request     `json:"hunt"`
	Plan  folder.Plan `json:"plan"`
	First int         `json:"first"`
	Count int         `json:"count"`
}

func (s span) String() string {
	unit := "shard"
	if s.Plan.Bundled > 0 {
		unit = "bundle"
	}
	if s.Count == 1 {
		return fmt.Sprintf("%s %d", unit, s.First)
	}
	return fmt.Sprintf("%ss %d to %d", unit, s.First, s.First+s.Count-1)
}

// parts returns the size of the spans that s falls into, and how many to run at once.
func (s span) parts() (size, atOnce int) {
	for size = 1; size*s.Hunt.FanOut < s.Count; {
		size *= s.Hunt.FanOut
	}
	return size, max(2, spansAhead*s.Hunt.FanOut/size)
}

// weight is about how many shards a part of that many has on offer.
func (s span) weight(shards int) int { return min(shards, spansAhead*s.Hunt.FanOut) }

func runSpan(ctx workflow.Context, s span) (folder.Tally, error) {
	progress := folder.Progress{State: folder.Running}
	err := newDispatcher(ctx, s, &progress).run(ctx)
	if temporal.IsCanceledError(err) {
		err = temporal.NewCanceledError(progress.Done)
	}
	return progress.Done, err
}

// A dispatcher starts the parts of a span, and adds each to progress as it ends. A part that is given
// up is a failure like that of a file, and the others go on.
type dispatcher struct {
	span
	progress  *folder.Progress
	selector  workflow.Selector
	next      int  // shard to start
	offered   int  // the weight of the parts that are running
	isGrowing bool // the span may yet get more shards
}

func newDispatcher(ctx workflow.Context, s span, progress *folder.Progress) *dispatcher {
	return &dispatcher{span: s, progress: progress, selector: workflow.NewSelector(ctx), next: s.First}
}

func (d *dispatcher) run(ctx workflow.Context) error {
	for {
		d.startParts(ctx)
		if d.offered == 0 && !d.isGrowing {
			break
		}
		if err := publish(ctx, d.progress); err != nil {
			return err
		}
		d.await(ctx)
	}
	if d.progress.Done.Bundles() < d.Count {
		return ctx.Err()
	}
	return nil
}

// await handles the next event, and all that have come with it.
func (d *dispatcher) await(ctx workflow.Context) {
	for d.selector.Select(ctx); d.selector.HasPending(); {
		d.selector.Select(ctx)
	}
}

func (d *dispatcher) startParts(ctx workflow.Context) {
	size, atOnce := d.parts()
	end := d.First + d.Count
	for d.offered <= (atOnce-1)*d.weight(size) && d.next < end && ctx.Err() == nil {
		part := span{d.Hunt, d.Plan, d.next, min(size, end-d.next)}
		d.next += part.Count
		d.offered += d.weight(part.Count)
		d.selector.AddFuture(startPart(ctx, part), func(f workflow.Future) {
			d.offered -= d.weight(part.Count)
			d.progress.Done.Add(tallyOf(ctx, part, f))
		})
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
