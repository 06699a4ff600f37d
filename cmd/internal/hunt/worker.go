package hunt

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
	"github.com/pinspot/pinspot/cmd/internal/hunt/storage"
)

// WorkerOptions say how much a worker takes on.
type WorkerOptions struct {
	TaskQueue string
	Shards    int // at once
	Search    search.Options
}

const (
	// stopTimeout lets most shards end when a worker is asked to stop. The others are tried again.
	stopTimeout = 10 * time.Second
	// maxHeartbeatDelay is how long the SDK may hold a heartbeat back. Their pace is set by paceOf.
	maxHeartbeatDelay = 2 * time.Second
	// A worker's cores are all busy, so a workflow task can wait longer than the SDK's usual second.
	deadlockTimeout = time.Minute
)

// Work serves hunts until ctx ends.
func (c *Client) Work(ctx context.Context, s *storage.Storage, options WorkerOptions) error {
	warn := func(err error) { c.log.Warn(err.Error()) }
	options.Search.Warn = warn
	open := func(ctx context.Context, location string) (*search.Searcher, error) {
		began := time.Now()
		searcher, err := search.Open(ctx, s, location, options.Search)
		if err == nil {
			c.log.Info("loaded", "hunt", location, "took", time.Since(began))
		}
		return searcher, err
	}
	fatal := make(chan error, 1)
	w := worker.New(c.temporal, options.TaskQueue, worker.Options{
		MaxConcurrentActivityExecutionSize: options.Shards,
		MaxHeartbeatThrottleInterval:       maxHeartbeatDelay,
		DeadlockDetectionTimeout:           deadlockTimeout,
		WorkerStopTimeout:                  stopTimeout,
		OnFatalError:                       func(err error) { fatal <- err },
	})
	registerWorkflows(w)
	a := &activities{s, &searchers{open: open, warn: warn, hunts: map[huntKey]*loadedHunt{}}, newLookout(c.isStopping), c.log}
	go a.lookout.run(ctx)
	w.RegisterActivityWithOptions(a.plan, activity.RegisterOptions{Name: planActivity})
	w.RegisterActivityWithOptions(a.search, activity.RegisterOptions{Name: searchActivity})
	w.RegisterActivityWithOptions(a.finish, activity.RegisterOptions{Name: finishActivity})
	if err := w.Start(); err != nil {
		return c.explain(err)
	}
	defer w.Stop()
	c.log.Info("ready", "server", c.address, "task_queue", options.TaskQueue, "threads", options.Search.Threads, "shards", options.Shards)
	select {
	case <-ctx.Done():
		c.log.Info("stopping")
		return nil
	case err := <-fatal:
		return c.explain(err)
	}
}

// workflowRegistry is a worker, or what stands for one in tests.
type workflowRegistry interface {
	RegisterWorkflowWithOptions(w any, options workflow.RegisterOptions)
}

func registerWorkflows(r workflowRegistry) {
	r.RegisterWorkflowWithOptions(runHunt, workflow.RegisterOptions{Name: huntWorkflow})
	r.RegisterWorkflowWithOptions(runSpan, workflow.RegisterOptions{Name: spanWorkflow})
}
