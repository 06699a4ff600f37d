// Package locate tells whether an x86-64 Linux program mounts a cache side-channel attack or merely
// misses the cache, and names the loop that is responsible.
//
// Package [report] describes the results, field by field.
//
// A command given to [Run] really runs, with the caller's rights. This is no sandbox.
package locate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pinspot/pinspot/locate/internal/judge/findings"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

// Engine is a way of observing a program.
type Engine string

// Trace follows every instruction and simulates the cache. It is exact, and slow.
const Trace Engine = report.EngineTrace

// An observer runs an engine. The files of its profile stay open until release is called.
type observer func(context.Context, Options) (p *profile.Profile, release func() error, err error)

var engines = map[Engine]observer{
	Trace:  observeByTracing,
	Sample: observeBySampling,
	Count:  observeBySampling,
	Both:   observeTwice,
}

// Options say what to observe, and how.
type Options struct {
	Engine Engine // Trace if empty

	// Command is the program, looked up in PATH, and its arguments.
	Command []string
	Dir     string   // the caller's if empty
	Env     []string // the caller's if nil
	// The command's standard streams, each the null device if nil.
	Stdin, Stdout, Stderr *os.File

	// Timeout ends the command, as cancelling the context does, and leaves a partial report.
	Timeout time.Duration

	// PID names a running process for Sample or Count to join, in place of a command. It is observed
	// with its descendants until they end, the context is done, or a Duration that is not 0 is over.
	PID      int
	Duration time.Duration
	// Frequency is how many samples a second to take of each running thread: 10,000 if 0.
	Frequency int

	// Libraries gives the functions and loops of system libraries nodes of their own. Otherwise
	// what they do counts for their caller.
	Libraries bool
	// Cache is the cache that tracing simulates: two or three levels of SIZE:WAYS, such as
	// "32K:8,1M:16,32M:16". It is this machine's if empty.
	Cache string
	// NoPrefetch makes tracing count every miss as one that no prefetcher would hide.
	NoPrefetch bool
}

// Run observes a program and reports on it. A program that fails, crashes or is cut short still
// gets a report. An error means that nothing could be observed, unless it comes with a report: then
// it is from closing the program's files afterwards.
func Run(ctx context.Context, options Options) (*Report, error) {
	if options.Engine == "" {
		options.Engine = Trace
	}
	observe, ok := engines[options.Engine]
	if !ok {
		return nil, fmt.Errorf("unknown engine %q: want %s", options.Engine, engineNames())
	}
	if err := options.checkProcess(); err != nil {
		return nil, err
	}
	switch {
	case options.Timeout < 0:
		return nil, fmt.Errorf("the timeout, %v, is negative", options.Timeout)
	case options.Timeout > 0:
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, options.Timeout, fmt.Errorf("timed out after %v", options.Timeout))
		defer cancel()
	}
	observed, release, err := observe(ctx, options)
	if err != nil {
		return nil, err
	}
	return findings.Draw(observed), release()
}

func engineNames() string {
	var names []string
	for _, engine := range slices.Sorted(maps.Keys(engines)) {
		names = append(names, string(engine))
	}
	return strings.Join(names, ", ")
}

var errNoCommand = errors.New("no command to run")
