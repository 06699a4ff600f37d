package command

import (
	"errors"
	"fmt"
	"io/fs"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/cli"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
)

func newResultsCommand(a *access) *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "results HUNT",
		Short: "Print what a hunt has found, as lines of JSON",
		Long: `Print a hunt's matches or alerts in the order of the archive, and name the files that failed or were
passed over. HUNT is its id, or its folder, which needs no Temporal.

The exit status is 2 unless the results cover the whole archive. It is 1 for a scan without a match.`,
		Args: oneHunt,
		RunE: func(cmd *cobra.Command, args []string) error {
			location := args[0]
			if wait || !isFolder(location) {
				status, err := a.status(cmd, location, wait)
				if err != nil {
					return err
				}
				location = string(status.Folder)
			}
			f, err := folder.Open(cmd.Context(), a.storage(), location)
			if err != nil {
				return err
			}
			return printResults(cmd, f)
		},
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "first wait for the hunt to end")
	cmd.Flags().Bool("json", true, "")
	cmd.Flags().Lookup("json").Hidden = true
	return cmd
}

// printResults judges by the results themselves, which are all that a hunt that was ended by force leaves.
func printResults(cmd *cobra.Command, f *folder.Folder) error {
	ctx, stderr := cmd.Context(), cmd.ErrOrStderr()
	outcome, err := f.Outcome(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		outcome.State = "unfinished"
	} else if err != nil {
		return err
	}
	listing, err := f.Listing(ctx)
	if err != nil {
		return err
	}
	if !listing.HasBegun() {
		return fmt.Errorf("%s is %s, and has not listed its archive", f.ID, outcome.State)
	}
	warnings := caveats{unlisted: listing.Omissions(), hints: listing.Hints()}
	ranToEnd := outcome.State == folder.Complete || outcome.State == folder.Incomplete
	var failed, left int64
	signal.Ignore(syscall.SIGPIPE)
	records, err := listing.Merge(ctx, cmd.OutOrStdout(), func(summary folder.Summary) {
		warnings.add(summary)
		for _, failure := range summary.Failures {
			if failure.Reason == folder.NotSearched && !ranToEnd {
				left++
				continue
			}
			failed++
			say(stderr, "%v", failure)
		}
	})
	warnings.print(stderr)
	switch {
	case errors.Is(err, syscall.EPIPE): // the reader has all that it wants
		return nil
	case err != nil:
		return err
	case !listing.IsWhole():
		return fmt.Errorf("%s is %s, and has listed only a part of its archive; files of that which are not searched to their end: %d",
			f.ID, outcome.State, left+failed)
	case left > 0:
		return fmt.Errorf("%s is %s; files that are not searched to their end: %d", f.ID, outcome.State, left+failed)
	case failed > 0:
		return fmt.Errorf("%s is %s; files that failed: %d", f.ID, folder.Incomplete, failed)
	case records == 0 && f.Kind == folder.Scan:
		return cli.ErrNoMatch
	}
	return nil
}
