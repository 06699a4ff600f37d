package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pinspot/pinspot/locate"
)

func addStaticFlags(c *locateCommand, flags *pflag.FlagSet) {
	flags.Bool("static", false, "run nothing: look for the shape of an attack in the files and directories that are named")
	flags.BoolVar(&c.isDeep, "deep", false, "with --static, search all the compressed and archived data in directories, as in files that are named")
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
	ctx, stop := untilInterrupted(cmd.Context())
	defer stop()
	if c.options.Timeout > 0 {
		ctx, stop = context.WithTimeout(ctx, c.options.Timeout)
		defer stop()
	}

	s := &sweep{paths: paths, text: cmd.OutOrStdout(), diagnostics: cmd.ErrOrStderr()}
	if c.files.takeStdout() {
		s.text = s.diagnostics
	}
	s.color = c.color.Enabled(s.text)
	isDeep := c.isDeep || slices.Contains(c.failOn, string(locate.Unknown)) // that gate passes only what was read
	for result := range inspectAll(ctx, paths, isDeep) {
		if err := s.take(result); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		s.cutShort()
	}
	whole, err := s.conclude()
	if err := errors.Join(err, c.files.writeSweep(cmd, whole, s.reports)); err != nil {
		return err
	}
	gate := c.failOn.status(whole)
	if s.hasFailed || gate == nil && s.programs == 0 && s.hasNamedFiles {
		return exitTrouble
	}
	return gate
}
