// Package cli is the pinspot command line: each command parses its flags, makes a call and
// prints the result. What it exports, pinspot-hunt shares.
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

// These end a command without a message, with the exit status 2 and 1.
var (
	ErrTrouble error = exitTrouble
	ErrNoMatch error = exitNoMatch
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command that os.Args names and returns its exit status.
func Main() int { return Execute(NewRootCommand()) }

// Execute runs a program's root command, reports its error and returns its exit status.
func Execute(root *cobra.Command) int {
	err := root.Execute()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, root.Name()+":", safetext.Lines(err.Error()))
	return int(exitTrouble)
}

func printError(w io.Writer, err error) {
	fmt.Fprintln(w, "pinspot:", safetext.Lines(err.Error()))
}

// NewProgram returns a root command for Execute.
func NewProgram(name, summary string) *cobra.Command {
	root := &cobra.Command{
		Use:           name,
		Short:         summary,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
	})
	return root
}

// NewRootCommand returns the command pinspot.
func NewRootCommand() *cobra.Command {
	root := NewProgram("pinspot", "Find an attack and point at where it is")
	root.AddCommand(
		newScanCommand(),
		newCompileCommand(),
		newIDSCommand(),
		newRulesCommand(),
		newLocateCommand(),
		newReportCommand(),
		newWatchCommand(),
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
