package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

// Status is a hunt as it is now. Its JSON is the output of 'status --json'.
type Status struct {
	ID      string      `json:"id"`
	Folder  folder.Path `json:"folder"`
	Started time.Time   `json:"started"`
	// In Progress, Done.Bytes includes what the running shards have read.
	folder.Progress
	Listed     int64          `json:"listed,omitempty"` // files so far, while planning
	Cancelling bool           `json:"cancelling,omitempty"`
	Running    []RunningShard `json:"running,omitempty"`
	Retrying   int            `json:"retrying,omitempty"` // activities that have failed, and go on
	Trouble    string         `json:"trouble,omitempty"`  // why one of those failed
}

// RunningShard is an attempt that a worker has taken.
type RunningShard struct {
	Shard   int    `json:"shard"`
	Worker  string `json:"worker"`
	Attempt int32  `json:"attempt"`
	Bytes   int64  `json:"bytes"`
}

type description = workflowservice.DescribeWorkflowExecutionResponse

var errNoHunt = errors.New("no such hunt")

// pollInterval is how often Wait asks for the status.
const pollInterval = time.Second

func (c *Client) describe(ctx context.Context, id, run string) (*description, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	d, err := c.temporal.DescribeWorkflow(ctx, id, run)
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		return nil, fmt.Errorf("%s: %w at %s (once Temporal has forgotten a hunt, name its folder)", id, errNoHunt, c.address)
	}
	if err != nil {
		return nil, c.explain(err)
	}
	return d.RawResponse, nil
}

// Status needs neither a worker nor storage.
func (c *Client) Status(ctx context.Context, id string) (Status, error) {
	d, err := c.describe(ctx, id, "")
	if err != nil {
		return Status{}, err
	}
	info := d.GetWorkflowExecutionInfo()
	if info.GetType().GetName() != huntWorkflow {
		return Status{}, fmt.Errorf("%s is a workflow, but not a hunt", id)
	}
	s := Status{ID: id, Started: info.GetStartTime().AsTime(), Progress: folder.Progress{State: folder.Planning}}
	if err := errors.Join(decodeMemo(d, folderMemo, &s.Folder), decodeMemo(d, progressMemo, &s.Progress)); err != nil {
		return Status{}, err
	}
	switch {
	case s.State.HasEnded():
	case info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
		s.State, s.Ended = folder.Failed, info.GetCloseTime().AsTime()
		s.Error = "its workflow has the status " + strings.ToLower(info.GetStatus().String())
	default:
		s.Cancelling = d.GetWorkflowExtendedInfo().GetCancelRequested()
		err = c.addPending(ctx, &s, d)
		s.IsPartlyListed = s.IsPartlyListed || s.State == folder.Planning // which has no memo at first
		s.Done.Bytes = min(s.Done.Bytes, s.Planned.Bytes)                 // ranges overlap, and files grow
		slices.SortFunc(s.Running, func(a, b RunningShard) int { return cmp.Compare(a.Shard, b.Shard) })
	}
	return s, err
}

// addPending adds what a workflow has under way, which its own memo does not count yet.
func (c *Client) addPending(ctx context.Context, s *Status, d *description) error {
	for _, activity := range d.GetPendingActivities() {
		if err := s.addActivity(activity); err != nil {
			return err
		}
	}
	for _, pending := range d.GetPendingChildren() {
		child, err := c.describe(ctx, pending.GetWorkflowId(), pending.GetRunId())
		if errors.Is(err, errNoHunt) {
			continue // it is about to start
		}
		var progress folder.Progress
		if err == nil {
			err = errors.Join(decodeMemo(child, progressMemo, &progress), c.addPending(ctx, s, child))
		}
		if err != nil {
			return err
		}
		s.Done.Add(progress.Done)
	}
	return nil
}

func (s *Status) addActivity(activity *workflowpb.PendingActivityInfo) error {
	if failure := activity.GetLastFailure(); failure != nil {
		s.Retrying, s.Trouble = s.Retrying+1, failure.GetMessage()
	}
	if activity.GetState() != enums.PENDING_ACTIVITY_STATE_STARTED {
		return nil
	}
	var position heartbeat
	if err := converter.GetDefaultDataConverter().FromPayloads(activity.GetHeartbeatDetails(), &position); err != nil {
		return err
	}
	if shard, err := strconv.Atoi(activity.GetActivityId()); err == nil {
		s.Running = append(s.Running, RunningShard{shard, activity.GetLastWorkerIdentity(), activity.GetAttempt(), position.Bytes})
		s.Done.Bytes += position.Bytes
	} else {
		s.Listed = position.Files
	}
	return nil
}

// decodeMemo leaves value as it is if there is no such memo.
func decodeMemo[T any](d *description, name string, value *T) error {
	payload := d.GetWorkflowExecutionInfo().GetMemo().GetFields()[name]
	return converter.GetDefaultDataConverter().FromPayload(payload, value)
}

// Wait returns the status of a hunt once it has ended. Meanwhile it passes each status to watch, or
// the error of a server that has gone away, since the hunt goes on when that is back.
func (c *Client) Wait(ctx context.Context, id string, watch func(Status, error)) (Status, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	hint := make(chan struct{}, 1)
	go func() {
		_ = c.temporal.GetWorkflow(ctx, id, "").Get(ctx, nil) // the status tells how it ended
		hint <- struct{}{}
	}()
	for {
		status, err := c.Status(ctx, id)
		if err == nil && status.State.HasEnded() || err != nil && !errors.Is(err, ErrUnreachable) {
			return status, err
		}
		watch(status, err)
		select {
		case <-ctx.Done():
			return status, ctx.Err()
		case <-hint:
		case <-time.After(pollInterval):
		}
	}
}
