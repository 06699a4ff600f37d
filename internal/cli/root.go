// Package cli is the pinspot command line: each command parses its flags, makes a call and
// prints the result.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/internal/safetext"
)

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

// exitTrouble is the status of every error.
const exitTrouble exitStatus = 2

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command that os.Args names and returns its exit status.
func Main() int {
	err := newRootCommand().Execute()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	printError(os.Stderr, err)
	return int(exitTrouble)
}

func printError(w io.Writer, err error) {
	fmt.Fprintln(w, "pinspot:", safetext.Lines(err.Error()))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "pinspot",
		Short:         "Find an attack and point at where it is",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	root.AddCommand(
		newScanCommand(),
		newCompileCommand(),
		newLocateCommand(),
		newBenchCommand(),
		newDoctorCommand(),
	)
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
