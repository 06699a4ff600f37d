package hunt

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/hunt/search"
)

// onOffer returns how many shards of a span may run at once.
func onOffer(s span) int {
	if s.Count == 1 {
		return 1
	}
	size, atOnce := s.parts()
	return min(s.Count, atOnce*onOffer(span{Hunt: s.Hunt, Count: size}))
}

func TestHeartbeatsStayWithinTheLimitOfTemporalCloud(t *testing.T) {
	const actionsPerSecond, timeout, duration = 500, 30 * time.Second, 10 * time.Minute
	for _, shards := range []int{1, fanOut, fanOut + 1, 4000, 47_000, 10_000_000} {
		synctest.Test(t, func(t *testing.T) {
			all := span{Hunt: request{FanOut: fanOut, HeartbeatTimeout: timeout}, Plan: folder.Plan{Amount: folder.Amount{Shards: shards}}, Count: shards}
			ctx, cancel := context.WithTimeout(t.Context(), duration)
			defer cancel()
			var beats int
			var longest time.Duration
			last := time.Now()
			err := beat(ctx, paceOf(all), new(search.Position), func(heartbeat) {
				beats++
				longest = max(longest, time.Since(last))
				last = time.Now()
			})
			rate := float64(beats*onOffer(all)) / duration.Seconds()
			if err != nil || beats == 0 || rate > actionsPerSecond || longest >= timeout {
				t.Errorf("%d shards: %v, %.0f a second, up to %v apart", shards, err, rate, longest)
			}
		})
	}
}

func TestAPositionThatStandsStillEndsTheHeartbeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		err := beat(t.Context(), pace{time.Minute, time.Minute}, new(search.Position), func(heartbeat) {})
		if err == nil || time.Since(began) != stallTimeout {
			t.Error(err, time.Since(began))
		}
	})
}

var never = pace{time.Hour, time.Hour}

func TestCancellingFreesEvenAStuckShardWithoutAHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var questions atomic.Int32
		l := newLookout(func(_ context.Context, hunt string) bool {
			questions.Add(1)
			return hunt == "cancelled"
		})
		go l.run(t.Context())
		other, leave := l.watch(t.Context(), "other")
		defer leave()

		const shards = 50
		began, ended := time.Now(), make(chan error)
		for range shards {
			go func() {
				ctx, leave := l.watch(t.Context(), "cancelled")
				defer leave()
				_, err := attend(ctx, never, func(context.Context, *search.Position) (int, error) {
					<-t.Context().Done()
					return 0, nil
				})
				ended <- err
			}()
		}
		for range shards {
			if err := <-ended; !errors.Is(err, errStopping) {
				t.Error(err)
			}
		}
		synctest.Wait()
		if time.Since(began) != lookoutInterval || questions.Load() != 2 || other.Err() != nil {
			t.Errorf("%v, %d questions, %v", time.Since(began), questions.Load(), other.Err())
		}
	})
}

func TestAPanicFailsOnlyItsAttempt(t *testing.T) {
	_, err := attend(t.Context(), never, func(context.Context, *search.Position) (int, error) { panic("odd input") })
	if err == nil || !strings.HasPrefix(err.Error(), "panic: odd input") {
		t.Error(err)
	}
}
