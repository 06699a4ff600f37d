package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/executables"
	"github.com/pinspot/pinspot/cmd/internal/idsout"
	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/ids"
)

func newIDSCommand() *cobra.Command {
	var flags idsFlags
	cmd := &cobra.Command{
		Use:   "ids (-r CAPTURE|DIR|- | -i INTERFACE)... [-S RULES]... [flags]",
		Short: "Run Suricata and Snort rules on captures or live traffic",
		Long: `Run rules in the dialects of Suricata, Snort 2 and Snort 3 on pcap and pcapng captures, or on
a network interface. Without -S, the rules are those that the -c file names, or else those of
suricata-update, or else a small built-in set.

Alerts are listed on standard output, unless -l, --json or --outputs is given. A summary goes to
standard error, and --html adds a page.
SIGUSR2 reloads the rules, SIGHUP reopens the logs, and SIGTERM or Ctrl-C flushes and stops.
A completed run exits 0, alerts or not.`,
		Example: `  pinspot ids -r traffic.pcap -S emerging.rules.tar.gz --html traffic.html
  pinspot ids -r captures/ -c /etc/suricata/suricata.yaml -l logs --log flow,dns,http,tls
  pinspot ids -i eth0 -c /etc/suricata/suricata.yaml --outputs
  pinspot ids -i eth0 --var HOME_NET=192.0.2.0/24 --json --metrics 127.0.0.1:9917`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, more []string) error {
			if (len(flags.captures.paths) > 0) == flags.isLive() || len(more) > 0 && flags.isLive() {
				return errors.New("give either captures with -r, or an interface with -i")
			}
			flags.captures.paths = append(flags.captures.paths, more...) // as from -r *.pcap
			return runDetector(cmd, &flags)
		},
	}
	flags.register(cmd.Flags())
	return cmd
}

func runDetector(cmd *cobra.Command, flags *idsFlags) error {
	s := &sensor{flags: flags, stderr: cmd.ErrOrStderr()}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, reloadSignal, syscall.SIGHUP) // before the rules load, since by default they kill
	defer signal.Stop(signals)

	size, several, err := flags.captures.survey()
	if err != nil {
		return err
	}
	s.page, err = newPageFile(flags)
	if err != nil {
		return err
	}
	s.plan, err = planLogs(flags, s.stderr)
	if err != nil {
		return err
	}
	rules, err := flags.rules.load(s.stderr)
	if err != nil {
		return err
	}
	s.noteLoaded(rules)

	var progress *term.Progress
	if !flags.isLive() {
		progress = term.StartProgress(s.stderr, "inspecting", size)
	}
	defer progress.Stop()
	s.stderr = progress.Around(s.stderr)
	options, err := s.engineOptions(progress)
	if err != nil {
		return err
	}
	s.page.begin(rules, options.Indicators)
	s.engine, err = ids.NewEngine(rules, options)
	if err != nil {
		return err
	}
	ctx, stop := untilStopped(cmd.Context())
	defer stop()
	listing := idsout.Listing{Painter: idsout.Painter(flags.color.Enabled(cmd.OutOrStdout())), WithCapture: several}
	err = s.plan.open(s.patience(ctx), &s.logs, progress.Around(cmd.OutOrStdout()), listing, func(err error) { printError(s.stderr, err) })
	if err == nil {
		err = s.run(ctx, stop, cmd.InOrStdin(), signals)
	}
	return cmp.Or(err, s.closeLogs(), s.engine.Close(), flags.evidence.close())
}

func (s *sensor) engineOptions(progress *term.Progress) (ids.Options, error) {
	flags := s.flags
	options := flags.options
	options.Backend = flags.backend.String()
	options.Midstream = flags.captures.midstream
	options.Progress = progress.Add
	options.Warn = s.page.overhear(flags.captures.warnTo(s.stderr))
	s.plan.apply(&options)
	executableMiB, err := flags.executables.MaxMiB()
	if err != nil {
		return options, err
	}
	options.Files, err = executables.Hook(executableMiB, options.Warn)
	if err != nil {
		return options, err
	}
	err = flags.evidence.apply(&options, flags.captures.paths, s.plan.directory(), s.stderr)
	return options, err
}

// patience lasts as long as the reader of a socket is waited for. A capture can wait, and live traffic cannot.
func (s *sensor) patience(run context.Context) context.Context {
	if !s.flags.isLive() {
		return run
	}
	none, cancel := context.WithCancel(run)
	cancel()
	return none
}

// closeLogs says what the sockets lost. That fails a capture, and not a sensor whose reader was once away.
func (s *sensor) closeLogs() error {
	losses, err := s.logs.Close()
	for _, loss := range losses {
		printError(s.stderr, loss)
	}
	if len(losses) > 0 && !s.flags.isLive() {
		return cmp.Or(err, errors.New("the logs are incomplete"))
	}
	return err
}

func (s *sensor) run(ctx context.Context, stop func(), stdin io.Reader, signals <-chan os.Signal) error {
	if s.flags.metrics != "" {
		server, address, err := idsout.ServeMetrics(s.flags.metrics, s.status)
		if err != nil {
			return err
		}
		defer server.Close() //nolint:errcheck // it holds no results
		fmt.Fprintf(s.stderr, "metrics at http://%s/metrics\n", address)
	}
	halt := s.attend(signals, stop)

	var summary idsout.Summary
	began := time.Now()
	stats, err := s.inspect(ctx, stdin, func(e *ids.Event) error {
		summary.Note(e)
		s.page.note(e)
		return s.logs.Write(e)
	})
	halt()
	printOmissions(s.stderr, &s.flags.captures.passedOver, captureRemedies)
	if err := s.logs.Flush(); err != nil {
		return errors.Join(err, s.page.write(stats, err))
	}
	if stats.Packets > 0 || err == nil {
		summary.Print(s.stderr, stats, time.Since(began))
	}
	if err == nil && stats.Packets > 0 && stats.UnknownLink == stats.Packets {
		err = errors.New("nothing was inspected: the link type is not supported")
	}
	return errors.Join(err, s.page.write(stats, err))
}

func (s *sensor) inspect(ctx context.Context, stdin io.Reader, handle ids.Handler) (ids.Stats, error) {
	if !s.flags.isLive() {
		stats, err := s.flags.captures.read(ctx, s.engine, stdin, handle)
		if errors.Is(err, context.Canceled) {
			err = errors.New("stopped before the end of the input")
		}
		return stats, err
	}
	ready := func() { fmt.Fprintln(s.stderr, "listening on", &s.flags.interfaces) }
	stats, err := s.engine.ListenAll(ctx, s.flags.interfaces, ready, handle)
	if errors.Is(err, context.Canceled) { // that is how a live run completes
		err = nil
	}
	return stats, err
}
