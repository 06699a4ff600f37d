package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pinspot/pinspot/locate/internal/judge/findings"
	"github.com/pinspot/pinspot/locate/internal/process/launch"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/sample/sampling"
	"github.com/pinspot/pinspot/locate/report"
)

// The engines that run a program at native speed, through the kernel's perf events.
const (
	// Sample samples cache misses where there are hardware counters, and else the CPU clock.
	Sample Engine = report.EngineSample
	// Count only reads the hardware counters, and fails without them.
	Count Engine = report.EngineCount
	// Both runs the command twice, and lays the samples of one run over the trace of the other.
	Both Engine = report.EngineBoth
)

func observeBySampling(ctx context.Context, options Options) (*profile.Profile, func() error, error) {
	switch {
	case options.Frequency < 0:
		return nil, nil, fmt.Errorf("the frequency, %d, is negative", options.Frequency)
	case options.Duration < 0:
		return nil, nil, fmt.Errorf("the duration, %v, is negative", options.Duration)
	case options.PID == 0 && len(options.Command) == 0:
		return nil, nil, errNoCommand
	}
	counters, err := sampling.FindCounters()
	if err != nil {
		return nil, nil, err
	}
	how := sampling.Options{
		Counters: counters, CountOnly: options.Engine == Count,
		Frequency: cmp.Or(options.Frequency, sampling.DefaultFrequency), Libraries: options.Libraries,
	}
	if options.PID != 0 {
		return sampling.Attach(ctx, options.PID, options.Duration, how)
	}
	return sampling.Run(ctx, launch.Command{
		Args: options.Command, Dir: options.Dir, Env: options.Env,
		Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr,
	}, how)
}

// observeTwice samples first, since that is quick and may be denied.
func observeTwice(ctx context.Context, options Options) (*profile.Profile, func() error, error) {
	inputAt, inputErr := options.Stdin.Seek(0, io.SeekCurrent)
	native, releaseNative, err := observeBySampling(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	if ctx.Err() != nil {
		native.Warnings = append(native.Warnings, "the native run was cut short, so the program was not traced")
		return native, releaseNative, nil
	}
	if inputErr == nil {
		_, inputErr = options.Stdin.Seek(inputAt, io.SeekStart)
	}
	traced, releaseTraced, err := observeByTracing(ctx, options)
	if err != nil {
		return nil, nil, errors.Join(err, releaseNative())
	}
	sampling.Overlay(traced, native)
	info, err := options.Stdin.Stat()
	if inputErr != nil && err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		traced.Warnings = append(traced.Warnings,
			"standard input is a pipe, so the traced run got only what the native run left of it")
	}
	return traced, releaseTraced, releaseNative()
}

// checkProcess refuses the engines that cannot join a running process.
func (o *Options) checkProcess() error {
	switch {
	case o.PID == 0:
		return nil
	case len(o.Command) > 0:
		return errors.New("give a command to run or a process to join, not both")
	case o.Engine == Trace || o.Engine == Both:
		return fmt.Errorf("the engine %s cannot join a running process: use sample or count", o.Engine)
	}
	return nil
}

// PerfDataOptions say how to read a recording.
type PerfDataOptions struct {
	// Name is what reports and errors call the recording.
	Name string
	// SymFS is a folder in which to look for the recorded binaries, by path or by build id.
	SymFS string
	// Libraries is as in [Options].
	Libraries bool
}

// ReadPerfData reports on what perf record wrote, on any machine. Unless the recording is in the
// piped form, r must also be an [io.ReaderAt]. A truncated recording gives a partial report.
func ReadPerfData(ctx context.Context, r io.Reader, options PerfDataOptions) (*Report, error) {
	if options.SymFS != "" {
		if _, err := os.ReadDir(options.SymFS); err != nil {
			return nil, fmt.Errorf("the folder of binaries: %w", err)
		}
	}
	observed, release, err := sampling.Read(ctx, sampling.Recording{
		Name: cmp.Or(options.Name, "perf.data"), Data: r, Root: options.SymFS, Libraries: options.Libraries,
	})
	if err != nil {
		return nil, err
	}
	return findings.Draw(observed), release()
}

// Counters says in words what [Sample] and [Count] can measure here, and how to get more.
func Counters() (found, advice string) { return sampling.Capabilities() }
