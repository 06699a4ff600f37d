package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/internal/walk"
	"github.com/pinspot/pinspot/locate"
)

func addStaticFlags(c *locateCommand, flags *pflag.FlagSet) {
	flags.Bool("static", false, "run nothing: look for the shape of an attack in the files and directories that are named")
	c.modes = append(c.modes, locateMode{"static", c.runStatic})
}

func (c *locateCommand) runStatic(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name the files or directories to inspect, as in 'pinspot locate --static ./program'")
	}
	if cmd.Flags().Changed("engine") {
		return errors.New("--static runs nothing, so it takes no --engine")
	}
	if err := c.files.check(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if c.options.Timeout > 0 {
		ctx, stop = context.WithTimeout(ctx, c.options.Timeout)
		defer stop()
	}

	s := &sweep{named: paths, text: cmd.OutOrStdout(), diagnostics: cmd.ErrOrStderr()}
	if c.files.takeStdout() {
		s.text = s.diagnostics
	}
	s.color = c.color.Enabled(s.text)
	for result := range inspectAll(ctx, paths) {
		if err := s.take(result); err != nil {
			return err
		}
	}
	whole := *locate.Merge(s.flagged...)
	if ctx.Err() != nil {
		whole.Partial, whole.PartialReason = true, "the sweep was cut short, so files remain uninspected"
		printError(s.diagnostics, errors.New(whole.PartialReason))
	}
	if err := errors.Join(s.conclude(), c.files.writeSweep(cmd, &whole, s.flagged)); err != nil {
		return err
	}
	if s.failed > 0 || ctx.Err() != nil || s.inspected == 0 && s.refusedByName > 0 {
		return exitTrouble
	}
	return c.failOn.status(whole.Verdict)
}

type inspection struct {
	path   string
	report *locate.Report
	err    error
}

// inspectAll inspects files on every core, and yields the results in the order of the walk.
func inspectAll(ctx context.Context, paths []string) iter.Seq[inspection] {
	return func(yield func(inspection) bool) {
		const maxAhead = 1024 // so that one large file does not idle the other cores
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		pending, cores := make(chan chan inspection, maxAhead), make(chan struct{}, runtime.GOMAXPROCS(0))
		go func() {
			defer close(pending)
			for path, err := range walk.Files(paths, walk.Options{}) {
				result := make(chan inspection, 1)
				select {
				case pending <- result:
				case <-ctx.Done():
					return
				}
				cores <- struct{}{}
				go func() {
					result <- inspectPath(path, err)
					<-cores
				}()
			}
		}()
		for result := range pending {
			if ctx.Err() != nil || !yield(<-result) {
				return
			}
		}
	}
}

func inspectPath(path string, err error) inspection {
	if err != nil {
		return inspection{path: path, err: err}
	}
	// Opening a pipe would wait for ever, and an ELF file cannot be read from start to end.
	if info, err := os.Stat(path); path == walk.Stdin || err == nil && !info.Mode().IsRegular() {
		return inspection{path: path, err: &fs.PathError{Op: "inspect", Path: path, Err: errors.New("not a regular file")}}
	}
	report, err := locate.InspectFile(path)
	return inspection{path, report, err}
}

// A sweep prints what is found as it comes, and accounts for every file.
type sweep struct {
	named             []string
	text, diagnostics io.Writer
	color             bool

	flagged []*locate.Report

	inspected, partly                  int
	notELF, foreign, unlinked, damaged int
	failed, refusedByName              int
}

func (s *sweep) take(result inspection) error {
	if result.err != nil {
		s.skip(result)
		return nil
	}
	s.inspected++
	r := result.report
	if r.Partial {
		s.partly++
		printError(s.diagnostics, fmt.Errorf("%s: %s", r.Path, r.PartialReason))
	}
	if len(r.Findings) == 0 {
		return nil
	}
	s.flagged = append(s.flagged, r)
	fmt.Fprintln(s.text, safetext.String(r.Path))
	err := locate.WriteText(s.text, r, s.color)
	fmt.Fprintln(s.text)
	return err
}

func (s *sweep) skip(result inspection) {
	isNamed, isNews := slices.Contains(s.named, result.path), false
	switch _, unreadable := errors.AsType[*fs.PathError](result.err); {
	case unreadable:
		s.fail(result.err)
		return
	case errors.Is(result.err, locate.ErrNotELF):
		s.notELF++
	case errors.Is(result.err, locate.ErrForeign):
		s.foreign++
	case errors.Is(result.err, locate.ErrNotLinked):
		s.unlinked++
	default:
		s.damaged++
		isNews = true
	}
	if isNamed {
		s.refusedByName++
	}
	if isNamed || isNews {
		printError(s.diagnostics, result.err)
	}
}

func (s *sweep) fail(err error) {
	s.failed++
	printError(s.diagnostics, err)
}

func (s *sweep) conclude() error {
	verdict := locate.Clean
	switch {
	case len(s.flagged) > 0:
		verdict = locate.Suspicious
	case s.inspected == 0:
		verdict = locate.Unknown
	}
	summary := fmt.Sprintf("%s: the shape of an attack is in %d of %d programs and libraries", verdict, len(s.flagged), s.inspected)
	if s.partly > 0 {
		summary += fmt.Sprintf(", %d of them judged only in part", s.partly)
	}
	var rest []string
	for _, group := range []struct {
		count int
		label string
	}{
		{s.notELF, "not ELF"}, {s.foreign, "not x86-64"},
		{s.unlinked, "not linked"}, {s.damaged, "damaged"}, {s.failed, "not read"},
	} {
		if group.count > 0 {
			rest = append(rest, fmt.Sprintf("%d %s", group.count, group.label))
		}
	}
	if len(rest) > 0 {
		summary += " (files left out: " + strings.Join(rest, ", ") + ")"
	}
	_, err := fmt.Fprintln(s.text, summary)
	return err
}
