package hunt

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
)

var silent = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

func planOf(shards int) folder.Plan { return folder.Plan{Amount: folder.Amount{Shards: shards}} }

var oneShard = folder.Tally{Amount: folder.Amount{Shards: 1}}

// simulate runs a hunt in the SDK's simulated server, where pauses take no time.
func simulate(t *testing.T, plan func(announce func(shards int)) (folder.Plan, error), search func(span) (folder.Tally, error)) (stored folder.Progress) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(silent)
	env := suite.NewTestWorkflowEnvironment()
	registerWorkflows(env)
	announce := func(shards int) { env.SignalWorkflow(listedSignal, planOf(shards)) }
	env.RegisterActivityWithOptions(func(request) (folder.Plan, error) { return plan(announce) }, activity.RegisterOptions{Name: planActivity})
	env.RegisterActivityWithOptions(search, activity.RegisterOptions{Name: searchActivity})
	env.RegisterActivityWithOptions(func(o outcome) error { stored = o.Progress; return nil }, activity.RegisterOptions{Name: finishActivity})
	env.SetTestTimeout(time.Minute)
	env.ExecuteWorkflow(huntWorkflow, request{FanOut: 3, HeartbeatTimeout: time.Hour})
	if err := env.GetWorkflowError(); (err != nil) != (stored.State == folder.Failed) {
		t.Fatal(stored.State, err)
	}
	return stored
}

func TestADeepTreeSearchesEachShardOnceAndOutlivesOneThatIsGivenUp(t *testing.T) {
	const shards, hopeless = 83, 40
	var attempts [shards]atomic.Int32
	got := simulate(t, func(func(int)) (folder.Plan, error) { return planOf(shards), nil },
		func(shard span) (folder.Tally, error) {
			if attempts[shard.First].Add(1); shard.First == hopeless {
				return folder.Tally{}, errors.New("no way")
			}
			return oneShard, nil
		})
	for shard := range attempts {
		if n := attempts[shard].Load(); n != 1 && shard != hopeless || n != maxAttempts && shard == hopeless {
			t.Errorf("shard %d had %d attempts", shard, n)
		}
	}
	want := []folder.Failure{{Path: "shard 40", Reason: "given up: no way"}}
	if got.State != folder.Incomplete || got.Done.Shards != shards-1 || !slices.Equal(got.Done.Examples, want) {
		t.Errorf("%+v", got)
	}
}

func TestAHuntThatCannotListFails(t *testing.T) {
	got := simulate(t, func(func(int)) (folder.Plan, error) { return folder.Plan{}, errors.New("not mounted") },
		func(span) (folder.Tally, error) { return folder.Tally{}, nil })
	if got.State != folder.Failed || got.Error != "not mounted" {
		t.Errorf("%+v", got)
	}
}

func TestShardsAreSearchedOnceEachWhileTheListingGoesOn(t *testing.T) {
	const shards = 100
	searched := make(chan int, 2*shards)
	var got []int
	outcome := simulate(t, func(announce func(int)) (folder.Plan, error) {
		for _, listed := range []int{1, 3, 3, 2, 11, 70} { // signals may come twice, and late
			announce(listed)
			for len(got) < listed {
				got = append(got, <-searched)
			}
		}
		return planOf(shards), nil
	}, func(shard span) (folder.Tally, error) {
		searched <- shard.First
		return oneShard, nil
	})
	close(searched)
	for shard := range searched {
		got = append(got, shard)
	}
	slices.Sort(got)
	if len(got) != shards || len(slices.Compact(got)) != shards || outcome.State != folder.Complete || outcome.IsPartlyListed {
		t.Errorf("%+v after %v", outcome, got)
	}
}

func TestAHuntWhoseListingBreaksOffFailsAfterWhatWasListed(t *testing.T) {
	got := simulate(t, func(announce func(int)) (folder.Plan, error) {
		announce(5)
		return folder.Plan{}, errors.New("not mounted")
	}, func(span) (folder.Tally, error) { return oneShard, nil })
	if got.State != folder.Failed || got.Error != "not mounted" || !got.IsPartlyListed || got.Done.Shards != 5 {
		t.Errorf("%+v", got)
	}
}

func TestEvenTheLongestListingHasFewParts(t *testing.T) {
	const maxParts = 70
	var sum time.Duration
	for part := range maxParts {
		sum += partTime(part)
	}
	if sum < activityTimeout {
		t.Error(sum)
	}
}

func TestNoWorkflowHasMoreThanFanOutParts(t *testing.T) {
	for _, count := range []int{1, fanOut, fanOut + 1, fanOut * fanOut, 1_000_000, 1_000_000_000} {
		size, atOnce := span{Hunt: request{FanOut: fanOut}, Count: count}.parts()
		if parts := (count + size - 1) / size; parts > fanOut || size >= count && count > 1 || atOnce < 2 {
			t.Errorf("%d shards: %d parts of %d, %d at once", count, parts, size, atOnce)
		}
	}
}

// A worker of a new release takes over the hunts of the last, by replaying histories such as these.
func TestRecordedHistoriesReplay(t *testing.T) {
	histories, _ := filepath.Glob("testdata/*.json") // the pattern is valid
	if len(histories) == 0 {
		t.Fatal("no histories")
	}
	for _, name := range histories {
		replayer := worker.NewWorkflowReplayer()
		registerWorkflows(replayer)
		options := worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: strings.TrimSuffix(filepath.Base(name), ".json")}}
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		history, err := client.HistoryFromJSON(bytes.NewReader(text), client.HistoryJSONOptions{})
		if err == nil {
			err = replayer.ReplayWorkflowHistoryWithOptions(silent, history, options)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAHuntIsLoadedOnceAndAgainAfterAFailure(t *testing.T) {
	var loads int
	s := searchers{hunts: map[huntKey]*loadedHunt{}, open: func(context.Context, string) (*search.Searcher, error) {
		if loads++; loads == 1 {
			return nil, errors.New("not yet")
		}
		return new(search.Searcher), nil
	}}
	var failures atomic.Int32
	var shards sync.WaitGroup
	for range 10 {
		shards.Go(func() {
			if _, release, err := s.acquire(t.Context(), request{Folder: "a"}); err != nil {
				failures.Add(1)
			} else {
				release()
			}
		})
	}
	if shards.Wait(); loads != 2 || failures.Load() != 1 {
		t.Errorf("%d loads, %d failures", loads, failures.Load())
	}
}
