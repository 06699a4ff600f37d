package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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

	s := &sweep{text: cmd.OutOrStdout(), diagnostics: cmd.ErrOrStderr()}
	if c.files.takeStdout() {
		s.text = s.diagnostics
	}
	s.color = c.color.Enabled(s.text)
	for result := range inspectAll(ctx, paths) {
		if err := s.take(result); err != nil {
			return err
		}
	}
	printOmissions(s.diagnostics, &s.passedOver, staticRemedies)
	whole := *locate.Merge(s.flagged...)
	if ctx.Err() != nil {
		whole.Partial = true
		whole.PartialReason = "the sweep was cut short, so files remain uninspected"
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
