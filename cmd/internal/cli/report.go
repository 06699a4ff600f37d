package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate"
)

type reportCommand struct {
	files    reportFiles
	baseline string
	failOn   failOn
	color    term.Color
}

func newReportCommand() *cobra.Command {
	c := &reportCommand{}
	cmd := &cobra.Command{
		Use:   "report FILE.json [flags]",
		Short: "Show a saved report again, draw it, or compare it with another",
		Long: `Show a report that 'locate --json' saved, or with - one on standard input, and write any of its
views. The program itself is not needed.

With --diff, show loop by loop what changed from the other report, taken as the earlier, to this one.`,
		Example: `  pinspot report run.json --html run.html --pprof run.pb.gz
  pinspot report after.json --diff before.json`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one saved report, and any to compare it with by --diff")
			}
			return c.run(cmd, args[0])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.baseline, "diff", "", "show what changed since the report in `FILE`")
	c.files.register(flags)
	flags.Var(&c.failOn, "fail-on", failOnUsage)
	flags.Var(&c.color, "color", "use colour: auto, always or never")
	return cmd
}

func (c *reportCommand) run(cmd *cobra.Command, path string) error {
	if err := errors.Join(c.files.check(), c.spare(path), c.spare(c.baseline)); err != nil {
		return err
	}
	report, err := readReport(path, cmd.InOrStdin())
	if err != nil {
		return err
	}
	text := cmd.OutOrStdout()
	if c.files.takeStdout() {
		text = cmd.ErrOrStderr()
	}
	if c.baseline == "" {
		err = locate.WriteText(text, report, c.color.Enabled(text))
	} else if c.files.view.Baseline, err = readReport(c.baseline, cmd.InOrStdin()); err == nil {
		fmt.Fprintf(text, "From %s to %s\n", safetext.String(c.baseline), safetext.String(path))
		err = locate.WriteDiff(text, report, c.files.view)
	}
	if err == nil {
		err = c.files.write(cmd, report)
	}
	if err != nil {
		return err
	}
	return c.failOn.status(report)
}

// spare refuses to write a view over a report, which may have taken a long run to make.
func (c *reportCommand) spare(input string) error {
	read, err := os.Stat(input)
	if err == nil && read.Mode().IsRegular() && slices.ContainsFunc(c.files.paths, func(output string) bool {
		written, err := os.Stat(output)
		return err == nil && os.SameFile(read, written)
	}) {
		return fmt.Errorf("%s would be both read and overwritten", input)
	}
	return nil
}

func readReport(path string, stdin io.Reader) (*locate.Report, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // only read
		stdin = file
	}
	report, err := locate.ReadReport(stdin)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}
