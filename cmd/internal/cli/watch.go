package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate"
)

type watchCommand struct {
	options  locate.WatchOptions
	duration time.Duration
	output   string
}

func newWatchCommand() *cobra.Command {
	c := &watchCommand{}
	cmd := &cobra.Command{
		Use:   "watch (-p PID... | --cgroup PATH... | --host) [flags]",
		Short: "Watch running processes for cache attacks, and write alerts",
		Long: `Sample running processes at a low rate, look closer at any that runs next to a flush or a timer,
and write one alert for each process and loop that probes the cache. An alert is a line of JSON in
the style of Suricata's EVE log. No process is ever stopped or altered.

Your own processes need no privileges. Those of others need root, or CAP_PERFMON and CAP_SYS_PTRACE.

It runs until it is interrupted, until --duration is over, or until every process given with -p has
ended. The exit status is then 0, alerts or not.`,
		Example: `  pinspot watch -p 4242
  pinspot watch --cgroup system.slice/runner.service
  pinspot watch --host -o /var/log/pinspot-watch/eve.json`,
		DisableFlagsInUseLine: true,
		Args:                  cobra.NoArgs,
		RunE:                  c.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntSliceVarP(&c.options.PIDs, "pid", "p", nil, "watch the process `PID` and its descendants; repeat it, or separate several by commas")
	flags.StringArrayVar(&c.options.Cgroups, "cgroup", nil, "watch the cgroup at `PATH` and those beneath it; may be repeated")
	flags.BoolVar(&c.options.Host, "host", false, "watch every process")
	flags.VarP(newCount(&c.options.Frequency, 97), "frequency", "F", "take `N` samples a second of each busy process that is not a suspect")
	flags.DurationVar(&c.duration, "duration", 0, "stop after this `TIME`, such as 10m")
	flags.StringVarP(&c.output, "output", "o", "", "append the alerts to `FILE`, rather than write them to standard output")
	return cmd
}

func (c *watchCommand) run(cmd *cobra.Command, _ []string) error {
	switch {
	case len(c.options.PIDs) == 0 && len(c.options.Cgroups) == 0 && !c.options.Host:
		return errors.New("say what to watch: -p PID, --cgroup PATH or --host")
	case c.duration < 0:
		return fmt.Errorf("the duration, %v, is negative", c.duration)
	}
	if err := c.write(io.Discard, nil); err != nil { // rather now than at the first alert
		return err
	}
	ctx, stop := untilInterrupted(cmd.Context())
	defer stop()
	if c.duration > 0 {
		ctx, stop = context.WithTimeout(ctx, c.duration)
		defer stop()
	}
	c.options.Warn = func(warning string) { fmt.Fprintln(cmd.ErrOrStderr(), "pinspot: warning:", safetext.Lines(warning)) }
	totals, err := locate.Watch(ctx, c.options, func(alert *locate.Alert) error {
		line, err := json.Marshal(alert)
		if err != nil {
			return err
		}
		return c.write(cmd.OutOrStdout(), append(line, '\n'))
	})
	if err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "pinspot: busy processes %d, refused %d, close looks %d, alerts %d\n",
			totals.Processes, totals.Refused, totals.Looks, totals.Alerts)
	}
	return err
}

// write opens the file anew each time, so that it can be rotated without a signal.
func (c *watchCommand) write(stdout io.Writer, line []byte) error {
	if c.output == "" || c.output == "-" {
		_, err := stdout.Write(line)
		return err
	}
	file, err := os.OpenFile(c.output, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o640)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}
