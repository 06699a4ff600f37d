package cli

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/locate"
)

// plainView adapts a view that takes no options.
func plainView(write func(io.Writer, *locate.Report) error) func(io.Writer, *locate.Report, locate.ViewOptions) error {
	return func(w io.Writer, r *locate.Report, _ locate.ViewOptions) error { return write(w, r) }
}

// writeSweep is like write, but the JSON has a line for each file that is not clean.
func (f reportFiles) writeSweep(cmd *cobra.Command, whole *locate.Report, each []*locate.Report) error {
	jsonPath := f.paths[formatIndex("json")]
	f.paths = slices.Clone(f.paths)
	f.paths[formatIndex("json")] = ""
	err := f.write(cmd, whole)
	if jsonPath == "" {
		return err
	}
	return errors.Join(err, writeOutput(jsonPath, cmd.OutOrStdout(), func(w io.Writer) error {
		for _, report := range each {
			if err := report.Write(w); err != nil {
				return err
			}
		}
		return nil
	}))
}

func writeSARIF(w io.Writer, r *locate.Report) error {
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	return locate.WriteSARIF(w, r, root)
}
