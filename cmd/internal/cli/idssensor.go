package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/ids"
)

const reloadSignal = syscall.SIGUSR2

// A sensor is a run of the ids command, with what signals act on.
type sensor struct {
	flags  *idsFlags
	stderr io.Writer
	engine *ids.Engine
	page   *pageFile
	plan   *logPlan
	logs   idsout.Logs

	mutex sync.Mutex
	loads idsout.Status
}

func (s *sensor) noteLoaded(rules *ids.Rules) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.loads.Rules, s.loads.Skipped = rules.Len(), len(rules.Skipped())
	reportLoaded(s.stderr, rules)
}

func (s *sensor) status() idsout.Status {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	status := s.loads
	status.Stats = s.engine.Stats()
	status.LostRecords = s.logs.Lost()
	return status
}

// untilStopped returns a context that SIGTERM ends, and that Ctrl-C ends in a hurry. A second signal kills.
func untilStopped(parent context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		select {
		case <-ctx.Done():
		case received := <-signals:
			if received == os.Interrupt {
				cancel(ids.ErrHurry)
			}
			cancel(nil)
		}
	}()
	return ctx, func() { cancel(nil) }
}

// attend obeys signals and keeps the logs current until halt is called. It stops the run if a log fails.
func (s *sensor) attend(signals <-chan os.Signal, stop func()) (halt func()) {
	const flushPeriod = 100 * time.Millisecond
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		var pacer heapPacer
		for ticks := time.Tick(flushPeriod); ; {
			pacer.adjust()
			select {
			case <-done:
				return
			case <-ticks:
				if s.logs.Flush() != nil { // the last flush reports it
					stop()
				}
			}
		}
	})
	running.Go(func() {
		for {
			select {
			case <-done:
				return
			case received := <-signals:
				s.obey(received)
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}

func (s *sensor) obey(received os.Signal) {
	if received == reloadSignal {
		s.reload()
	} else if err := s.logs.Reopen(); err != nil {
		printError(s.stderr, fmt.Errorf("cannot reopen the logs: %w", err))
	} else {
		fmt.Fprintln(s.stderr, "reopened the logs")
	}
}

func (s *sensor) reload() {
	defer debug.FreeOSMemory() // for a while there were two sets of rules
	rules, err := s.flags.rules.load(s.stderr)
	if err == nil {
		err = s.engine.Reload(rules)
	}
	counter := &s.loads.Reloads
	if err != nil {
		counter = &s.loads.ReloadFailures
		printError(s.stderr, fmt.Errorf("cannot reload, so the rules stay as they were: %w", err))
	} else {
		fmt.Fprint(s.stderr, "reloaded: ")
		s.noteLoaded(rules)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	*counter++
}
