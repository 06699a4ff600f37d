package cli

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/internal/backend"
	"github.com/pinspot/pinspot/internal/benchmark"
	"github.com/pinspot/pinspot/internal/patternfile"
	"github.com/pinspot/pinspot/match"
)

type benchFlags struct {
	benchmark.Options
	file            string
	hex, ignoreCase bool
}

func newBenchCommand() *cobra.Command {
	f := benchFlags{Options: benchmark.Options{Backend: backend.CPU}}
	cmd := &cobra.Command{
		Use:   "bench [flags] -f PATTERNS FILE",
		Short: "Time the matcher on a file",
		Long: `Time the matcher on a file that is held in memory, with every match delivered.

The result is one line of key=value pairs. The count and the checksum of the matches
are the same on every back end. gbps is 1e9 bytes a second in the best run. On a GPU,
link_gbps is a plain copy to the card and kernel_gbps the search alone.`,
		Example: "  pinspot bench --hex -f paper-8.hex paper-8.bin\n  pinspot bench --backend gpu -f domains.txt dns.log",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.file, "file", "f", "", "read patterns from `FILE`, one a line")
	flags.BoolVar(&f.hex, "hex", false, "patterns are in hex")
	flags.BoolVarP(&f.ignoreCase, "ignore-case", "i", false, "ignore the case of ASCII letters")
	flags.IntVarP(&f.Threads, "threads", "j", 0, "scan on `N` threads (default 1, and for a GPU all cores)")
	flags.IntVarP(&f.Runs, "runs", "n", 5, "report the best of `N` runs")
	flags.Var(&f.Backend, "backend", "where to scan")
	flags.StringVar((*string)(&f.GPU.Kernel), "kernel", "", "on a GPU, use only the `KERNEL` filter or automaton")
	flags.BoolVar(&f.GPU.Mapped, "mapped", false, "on a GPU, read host memory in place instead of copying it")
	flags.BoolVar(&f.Pageable, "pageable", false, "on a GPU, scan ordinary memory instead of pinned")
	return cmd
}

func (f *benchFlags) run(cmd *cobra.Command, path string) error {
	if err := f.settle(); err != nil {
		return err
	}
	file, err := patternfile.Read(f.file, f.hex)
	if err != nil {
		return err
	}
	patterns := make([]match.Pattern, len(file.Patterns))
	for i, text := range file.Patterns {
		patterns[i] = match.Pattern{Bytes: text, IgnoreCase: f.ignoreCase}
	}
	f.Warn = func(err error) { printError(cmd.ErrOrStderr(), err) }
	result, err := benchmark.Run(patterns, path, f.Options)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), result)
	return err
}

// settle checks the flags, and fills in the defaults that depend on others.
func (f *benchFlags) settle() error {
	onGPU := f.Backend == backend.GPU
	switch {
	case f.file == "":
		return errors.New("no patterns: name their file with -f")
	case f.Runs < 1 || f.Threads < 0:
		return errors.New("--runs and --threads must be at least 1")
	case !onGPU && (f.GPU.Kernel != "" || f.GPU.Mapped || f.Pageable):
		return errors.New("--kernel, --mapped and --pageable need --backend gpu")
	case f.Threads == 0 && onGPU:
		f.Threads = runtime.GOMAXPROCS(0)
	case f.Threads == 0:
		f.Threads = 1
	}
	return nil
}
