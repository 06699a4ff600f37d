package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/cmd/internal/scan/render"
	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/input"
)

const exitNoMatch exitStatus = 1

func newScanCommand() *cobra.Command {
	var flags scanFlags
	cmd := &cobra.Command{
		Use:   "scan (-e PATTERN | -f FILE | --ioc FILE | --db FILE)... [flags] [PATH...]",
		Short: "Find up to millions of literal patterns in files and streams",
		Long: `Find literal patterns or indicators in files, directories and standard input. Binary, hidden and
compressed files (gzip, zstd, xz, bzip2, lz4) are all read. Output and flags are those of 'rg -F';
-F, -z, -a and -u are accepted, and always in force.

The exit status is 0 on a match, 1 on none, and 2 on an error.`,
		Example: `  pinspot scan --ioc feed.csv /var/log
  pinspot scan --deep --summary --ioc feed.csv evidence/
  pinspot scan --json -i -f words.txt dump.bin.zst
  tail -f dns.log | pinspot scan --db hunt.db`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			return runScan(cmd.Context(), &flags, paths, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags.register(cmd.Flags())
	return cmd
}

func runScan(ctx context.Context, flags *scanFlags, paths []string, stdout, stderr io.Writer) error {
	started := time.Now()
	if len(paths) == 0 && !flags.patterns.readsStdin() && stdinHasInput() {
		paths = []string{input.Stdin}
	}
	if flags.patterns.readsStdin() && slices.Contains(paths, input.Stdin) {
		return errors.New("standard input cannot hold both the patterns and the text")
	}
	format, err := flags.resolveFormat(stdout, paths)
	if err != nil {
		return err
	}
	if flags.given("max-count") && flags.maxCount == 0 {
		return exitNoMatch
	}
	walk := flags.walkOptions()

	progress := term.StartProgress(stderr, "scan", 0)
	defer progress.Stop()
	stdout = progress.Around(stdout)
	stderr = progress.Around(stderr)
	engines := backend.Open(backend.Options{
		Kind:          flags.backend,
		ExpectedBytes: input.QuickSize(paths, walk),
		Survey:        func() int64 { return input.Size(paths, walk) },
		Threads:       cmp.Or(asInt(flags.threads), runtime.GOMAXPROCS(0)),
		Warn:          warnTo(stderr),
	})
	defer engines.Close() //nolint:errcheck // the results are out
	set, err := flags.patterns.Load(warnTo(stderr))
	if err != nil {
		return err
	}
	var missedByCRLF atomic.Bool
	options := flags.scanOptions(format, set)
	options.OnCRLF = func() { missedByCRLF.Store(true) }
	scanner, err := scan.New(set, engines, options)
	if err != nil {
		return err
	}
	defer scanner.Close() //nolint:errcheck // the results are out

	if progress != nil {
		go func() { progress.SetTotal(input.Size(paths, walk)) }()
	}
	signal.Ignore(syscall.SIGPIPE)
	ready := time.Now()
	var passedOver input.Ledger
	stats, err := scanner.Files(ctx, scan.Job{
		Files:       input.Files(paths, walk),
		PassOver:    passedOver.Add,
		NewPrinter:  func() scan.Printer { return format.NewPrinter(set) },
		Out:         stdout,
		OutFile:     os.Stdout,
		Separator:   format.Separator(),
		StopAtMatch: format.Mode == render.Quiet,
		Progress:    progress,
		Report: func(err error) {
			if !flags.noMessages {
				printError(stderr, err)
			}
		},
	})
	if flags.summary && err == nil {
		err = format.WriteSummary(stdout, set)
	}
	endedEarly := err != nil || flags.quiet && stats.FilesMatched > 0
	if !endedEarly && !flags.noMessages {
		shallows := scanner.Shallows()
		shallows.Hashes = shallows.Hashes && stats.Files > 0
		printScanOmissions(stderr, &passedOver, shallows)
	}
	if !endedEarly {
		printCaveats(stderr, format.Warning(), missedByCRLF.Load())
	}
	if flags.stats {
		printScanStats(stderr, stats, scanner.Engine(), set.Len(), ready.Sub(started), time.Since(ready))
	}
	return scanOutcome(stats, err, flags.quiet)
}

// printCaveats says what output that keeps to ripgrep's cannot.
func printCaveats(w io.Writer, doubts string, missedByCRLF bool) {
	if missedByCRLF {
		printError(w, scan.ErrMissedByCRLF)
	}
	if doubts != "" {
		printError(w, errors.New(doubts))
	}
}

// stdinHasInput follows ripgrep, which searches the working directory unless something is piped
// or redirected in.
func stdinHasInput() bool {
	info, err := os.Stdin.Stat()
	null, _ := os.Stat(os.DevNull) // nil, and the same as no file, where there is none
	return err == nil && !term.IsTerminal(os.Stdin) && !os.SameFile(info, null)
}

func scanOutcome(stats scan.Stats, err error, quiet bool) error {
	switch {
	case errors.Is(err, syscall.EPIPE): // the reader has all that it wants
		return nil
	case err != nil:
		return err
	case stats.FilesMatched > 0 && (quiet || stats.FilesFailed == 0):
		return nil
	case stats.FilesFailed > 0:
		return exitTrouble
	}
	return exitNoMatch
}

func printScanStats(w io.Writer, stats scan.Stats, engine string, patterns int, startup, scanning time.Duration) {
	fmt.Fprintf(w, "engine:     %s\n", engine)
	fmt.Fprintf(w, "patterns:   %d\n", patterns)
	fmt.Fprintf(w, "files:      %d searched, %d matched, %d failed\n", stats.Files, stats.FilesMatched, stats.FilesFailed)
	fmt.Fprintf(w, "matches:    %d\n", stats.Hits)
	fmt.Fprintf(w, "bytes:      %d\n", stats.Bytes)
	fmt.Fprintf(w, "time:       %.3f s to start, %.3f s to scan\n", startup.Seconds(), scanning.Seconds())
	fmt.Fprintf(w, "throughput: %s/s\n", humanize.Bytes(uint64(float64(stats.Bytes)/scanning.Seconds())))
}
