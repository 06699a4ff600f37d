package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/locate"
)

// locateFlagGroups add the flags of each engine and each source of a report.
var locateFlagGroups = []func(*locateCommand, *pflag.FlagSet){
	addTraceFlags,
	addSampleFlags,
	addStaticFlags,
}

type locateCommand struct {
	options locate.Options
	files   reportFiles
	failOn  failOn
	color   term.Color
	modes   []locateMode
	isDeep  bool
}

// A locateMode takes the place of running a command, once its flag is given.
type locateMode struct {
	flag string
	run  func(cmd *cobra.Command, args []string) error
}

func newLocateCommand() *cobra.Command {
	c := &locateCommand{}
	cmd := &cobra.Command{
		Use:   "locate [flags] -- COMMAND [ARGUMENT...]",
		Short: "Tell a cache attack from mere misses, and name the loop",
		Long: `Run an x86-64 Linux program once and say whether it mounts a cache side-channel attack, is
merely cache-unfriendly, or is clean, and which loop is responsible. It needs no root, no source
and no hardware counters.

The program REALLY RUNS, with your rights, files and network: this is no sandbox. docs/locate.md
has a recipe for one.

The program keeps its standard streams, so the report goes to standard error. The exit status is 0
once there is a report, 1 where --fail-on applies, and 2 on an error.`,
		Example: `  pinspot locate -- ./program --its-flag
  pinspot locate --json report.json --timeout 30s --fail-on attack -- ./program
  pinspot locate --static downloads/ --html found.html`,
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar((*string)(&c.options.Engine), "engine", string(locate.Trace), "observe with this `ENGINE`: trace (exact), sample (native speed), count (counters only) or both")
	flags.DurationVar(&c.options.Timeout, "timeout", 0, "end the program after this `TIME`, such as 30s, and report on what ran")
	flags.Var(&c.failOn, "fail-on", failOnUsage)
	flags.Var(&c.color, "color", "use colour: auto, always or never")
	c.files.register(flags)
	for _, add := range locateFlagGroups {
		add(c, flags)
	}
	return cmd
}

func (c *locateCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.checkSampleFlags(cmd.Flags()); err != nil {
		return err
	}
	if c.isDeep && !cmd.Flags().Changed("static") {
		return errors.New("--deep goes with --static")
	}
	var chosen *locateMode
	for i, mode := range c.modes {
		if !cmd.Flags().Changed(mode.flag) {
			continue
		}
		if chosen != nil {
			return fmt.Errorf("--%s and --%s exclude each other", chosen.flag, mode.flag)
		}
		chosen = &c.modes[i]
	}
	if chosen != nil {
		return chosen.run(cmd, args)
	}
	if len(args) == 0 {
		return errors.New("name a program to run, as in 'pinspot locate -- ./program'")
	}
	c.options.Command = args
	c.options.Stdin, c.options.Stdout, c.options.Stderr = os.Stdin, os.Stdout, os.Stderr
	return c.produce(cmd, cmd.ErrOrStderr(), func(ctx context.Context) (*locate.Report, error) { return locate.Run(ctx, c.options) })
}

// produce makes one report, which Ctrl-C cuts short, and writes it to text and to the files.
func (c *locateCommand) produce(cmd *cobra.Command, text io.Writer, observe func(context.Context) (*locate.Report, error)) error {
	if err := c.files.check(); err != nil {
		return err
	}
	ctx, stop := untilInterrupted(cmd.Context())
	report, err := observe(ctx)
	stop()
	if report == nil {
		return err
	}
	if c.files.takeStdout() {
		text = cmd.ErrOrStderr()
	}
	if err := errors.Join(err, c.files.write(cmd, report), locate.WriteText(text, report, c.color.Enabled(text))); err != nil {
		return err
	}
	return c.failOn.status(report)
}
