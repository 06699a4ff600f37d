package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/locate"
)

func addSampleFlags(c *locateCommand, flags *pflag.FlagSet) {
	var path string
	var recording locate.PerfDataOptions
	flags.VarP(newCount(&c.options.Frequency, 10_000), "frequency", "F", "take `N` samples a second of each running thread")
	flags.VarP(newCount(&c.options.PID, 0), "pid", "p", "sample the running process `PID` and its descendants, without stopping them")
	flags.DurationVar(&c.options.Duration, "duration", 0, "with -p, stop after this `TIME` (default: when the process ends, or at Ctrl-C)")
	flags.StringVar(&path, "perf-data", "", "analyse a `FILE` that perf record wrote, or - for standard input")
	flags.StringVar(&recording.SymFS, "symfs", "", "with --perf-data, look for the binaries under this `FOLDER`")

	c.modes = append(c.modes, locateMode{"pid", c.joinProcess}, locateMode{"perf-data", func(cmd *cobra.Command, args []string) error {
		recording.Libraries = c.options.Libraries
		return c.readRecording(cmd, args, path, recording)
	}})
}

// checkSampleFlags refuses flags that would otherwise be ignored.
func (c *locateCommand) checkSampleFlags(flags *pflag.FlagSet) error {
	isSampled := c.options.Engine == locate.Sample || c.options.Engine == locate.Both || flags.Changed("pid") && !flags.Changed("engine")
	switch {
	case flags.Changed("duration") && !flags.Changed("pid"):
		return errors.New("--duration goes with -p; to end a command, use --timeout")
	case flags.Changed("symfs") && !flags.Changed("perf-data"):
		return errors.New("--symfs goes with --perf-data")
	case flags.Changed("engine") && flags.Changed("perf-data"):
		return errors.New("--perf-data reads a recording, and takes no --engine")
	case flags.Changed("frequency") && !isSampled:
		return errors.New("--frequency goes with --engine sample, --engine both or -p")
	}
	return nil
}

func (c *locateCommand) joinProcess(cmd *cobra.Command, args []string) error {
	if c.options.Command = args; !cmd.Flags().Changed("engine") {
		c.options.Engine = locate.Sample
	}
	return c.produce(cmd, cmd.OutOrStdout(), func(ctx context.Context) (*locate.Report, error) { return locate.Run(ctx, c.options) })
}

func (c *locateCommand) readRecording(cmd *cobra.Command, args []string, path string, options locate.PerfDataOptions) error {
	if len(args) > 0 {
		return fmt.Errorf("--perf-data reads one recording and runs nothing, so %q is one argument too many", args[0])
	}
	return c.produce(cmd, cmd.OutOrStdout(), func(ctx context.Context) (*locate.Report, error) {
		file := os.Stdin
		if options.Name = "standard input"; path != "-" {
			var err error
			if file, err = os.Open(path); err != nil {
				return nil, err
			}
			defer file.Close() //nolint:errcheck // only read
			options.Name = path
		}
		var data io.Reader = file
		if info, err := file.Stat(); err == nil && !info.Mode().IsRegular() {
			data = struct{ io.Reader }{file} // it cannot seek
		}
		return locate.ReadPerfData(ctx, data, options)
	})
}

func examineCounters() diagnosis {
	found, advice := locate.Counters()
	return diagnosis{found, advice}
}
