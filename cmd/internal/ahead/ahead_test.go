package ahead

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowCallHoldsBackResultsAndNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers, window = 2, 5
		seconds := []time.Duration{1, 100, 1, 1, 1, 1, 1, 1}
		began := time.Now()
		var running atomic.Int32
		startTime := func(n time.Duration) time.Duration {
			if running.Add(1) > workers {
				t.Error("too many calls at once")
			}
			defer running.Add(-1)
			defer time.Sleep(n * time.Second)
			return time.Since(began) / time.Second
		}
		var started, yielded []time.Duration
		for _, start := range MapOn(workers, slices.Values(seconds), window, startTime) {
			started = append(started, start)
			yielded = append(yielded, time.Since(began)/time.Second)
		}
		if !slices.Equal(started, []time.Duration{0, 0, 1, 2, 3, 4, 100, 100}) ||
			!slices.Equal(yielded, []time.Duration{1, 100, 100, 100, 100, 100, 101, 101}) {
			t.Errorf("started at %d, and yielded at %d", started, yielded)
		}
	})
}
