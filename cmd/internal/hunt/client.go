package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// callTimeout is how long a server may say nothing before it is named as unreachable.
const callTimeout = 5 * time.Second

// ErrUnreachable is the error of a server that does not answer.
var ErrUnreachable = errors.New("cannot reach Temporal")

// Client is a connection to Temporal.
type Client struct {
	temporal client.Client
	address  string
	log      *slog.Logger
}

// Dial connects to the server of a profile. The SDK's own messages go to sdkLog.
func Dial(ctx context.Context, profile envconfig.ClientConfigProfile, ownLog, sdkLog *slog.Logger) (*Client, error) {
	options, err := profile.ToClientOptions(envconfig.ToClientOptionsRequest{})
	if err != nil {
		return nil, err
	}
	options.Logger = log.NewStructuredLogger(sdkLog)
	c := &Client{address: cmp.Or(options.HostPort, client.DefaultHostPort), log: ownLog}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if c.temporal, err = client.DialContext(ctx, options); err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrUnreachable, c.address, cmp.Or(errors.Unwrap(err), err))
	}
	return c, nil
}

// Close ends the connection.
func (c *Client) Close() { c.temporal.Close() }

func (c *Client) explain(err error) error {
	_, down := errors.AsType[*serviceerror.Unavailable](err)
	_, slow := errors.AsType[*serviceerror.DeadlineExceeded](err)
	switch {
	case err == nil:
		return nil
	case down || slow || errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w at %s: %w", ErrUnreachable, c.address, err)
	}
	return fmt.Errorf("Temporal at %s: %w", c.address, err) //nolint:staticcheck // it is a name
}

// Order is a hunt to be started.
type Order struct {
	Manifest         folder.Manifest
	Location         string                // of its folder
	Query            func(io.Writer) error // writes the patterns or the rules
	TaskQueue        string
	HeartbeatTimeout time.Duration
}

// Start fills a hunt's folder and hands it to the workers.
func (c *Client) Start(ctx context.Context, s *storage.Storage, order Order) error {
	id := order.Manifest.ID
	if _, err := c.describe(ctx, id, ""); err == nil {
		return fmt.Errorf("there already is a hunt %s: choose another --id", id)
	} else if !errors.Is(err, errNoHunt) {
		return err
	}
	for _, archive := range order.Manifest.Archives {
		if err := s.Check(ctx, order.Manifest.Locate(archive)); err != nil {
			return err
		}
	}
	if _, err := folder.Create(ctx, s, order.Location, order.Manifest, order.Query); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:        id,
		TaskQueue: order.TaskQueue,
		Memo:      map[string]any{folderMemo: folder.Path(order.Location)},

		WorkflowIDReusePolicy:                    enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, huntWorkflow, request{folder.Path(order.Location), order.Manifest.Started, order.HeartbeatTimeout, fanOut})
	return c.explain(err)
}

// HasWorkers reports whether any worker has lately asked a task queue for work.
func (c *Client) HasWorkers(ctx context.Context, taskQueue string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	queue, err := c.temporal.DescribeTaskQueue(ctx, taskQueue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	return len(queue.GetPollers()) > 0, c.explain(err)
}

// isStopping reports whether a hunt is known to have been cancelled, or to have ended.
func (c *Client) isStopping(ctx context.Context, id string) bool {
	d, err := c.describe(ctx, id, "")
	if err != nil {
		return false // the next heartbeat will tell
	}
	return d.GetWorkflowExtendedInfo().GetCancelRequested() || d.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING
}

// Cancel asks a hunt to stop. The results so far stay.
func (c *Client) Cancel(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return c.explain(c.temporal.CancelWorkflow(ctx, id, ""))
}
