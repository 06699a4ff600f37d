package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/pinspot/pinspot/cmd/internal/cli"
	"github.com/pinspot/pinspot/cmd/internal/hunt"
	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/term"
	"github.com/pinspot/pinspot/internal/safetext"
)

func newStatusCommand(a *access) *cobra.Command {
	var wait, asJSON bool
	cmd := &cobra.Command{
		Use:   "status HUNT",
		Short: "Show how far a hunt has come",
		Long: `Show how far a hunt has come. HUNT is its id, or its folder, which tells how it ended without Temporal.

The exit status is 2 if the hunt has ended and is not complete.`,
		Args: oneHunt,
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := a.status(cmd, args[0], wait)
			if err != nil {
				return err
			}
			if !asJSON {
				printStatus(cmd.OutOrStdout(), status)
			} else if err := printJSON(cmd.OutOrStdout(), status); err != nil {
				return err
			}
			return exitOf(status.State)
		},
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "show progress until the hunt ends")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the status as JSON")
	return cmd
}

// isFolder tells a hunt's folder from its id, which has no slash.
func isFolder(name string) bool { return strings.Contains(name, "/") || name == "." }

// status asks Temporal unless name is the folder of a hunt that has ended.
func (a *access) status(cmd *cobra.Command, name string, wait bool) (hunt.Status, error) {
	ctx, id := cmd.Context(), name
	if isFolder(name) {
		f, err := folder.Open(ctx, a.storage(), name)
		if err != nil {
			return hunt.Status{}, err
		}
		outcome, err := f.Outcome(ctx)
		if !errors.Is(err, fs.ErrNotExist) {
			return hunt.Status{ID: f.ID, Folder: folder.Path(f.Location), Started: f.Started, Progress: outcome}, err
		}
		id = f.ID
	}
	client, err := a.dial(ctx)
	if err != nil {
		return hunt.Status{}, err
	}
	defer client.Close()
	if wait {
		return await(ctx, client, id, cmd.ErrOrStderr())
	}
	return client.Status(ctx, id)
}

// troubleInterval keeps an outage, with a different message for each shard, from filling a log.
const troubleInterval = time.Minute

func await(ctx context.Context, client *hunt.Client, id string, stderr io.Writer) (hunt.Status, error) {
	bar := term.StartProgress(stderr, "hunt", 0)
	defer bar.Stop()
	var shown int64
	var warned time.Time
	return client.Wait(ctx, id, func(status hunt.Status, err error) {
		if err == nil {
			if !status.IsPartlyListed {
				bar.SetTotal(status.Planned.Bytes)
			}
			bar.Add(status.Done.Bytes - shown)
			shown = status.Done.Bytes
		} else {
			status.Trouble = err.Error()
		}
		if status.Trouble != "" && time.Since(warned) > troubleInterval {
			say(bar.Around(stderr), "warning: trying again: %s", status.Trouble)
			warned = time.Now()
		}
	})
}

func exitOf(state folder.State) error {
	if state.HasEnded() && state != folder.Complete {
		return cli.ErrTrouble
	}
	return nil
}

func printStatus(w io.Writer, s hunt.Status) {
	row := func(name, format string, args ...any) {
		fmt.Fprintf(w, "%-9s %s\n", name+":", safetext.String(fmt.Sprintf(format, args...)))
	}
	elapsed := cmp.Or(s.Ended, time.Now()).Sub(s.Started)
	row("hunt", "%s", s.ID)
	row("folder", "%s", s.Folder)
	if s.Cancelling {
		row("state", "%s, and asked to stop", s.State)
	} else {
		row("state", "%s", s.State)
	}
	row("time", "%v", elapsed.Round(elapsedPrecision))
	if s.Planned.Shards > 0 || s.State == folder.Complete {
		of, share := "of", fmt.Sprintf(" (%d%%)", percent(s.Done.Bytes, s.Planned.Bytes))
		if s.IsPartlyListed {
			of, share = "of at least", ""
		}
		rate := float64(s.Done.Bytes) / max(elapsed, elapsedPrecision).Seconds() // two hosts' clocks may differ
		row("bytes", "%s %s %s%s, %s/s", humanize.Bytes(uint64(s.Done.Bytes)), of, humanize.Bytes(uint64(s.Planned.Bytes)),
			share, humanize.Bytes(uint64(rate)))
		row("files", "%d %s %d", s.Done.Files, of, s.Planned.Files)
		row("shards", "%d %s %d, %d running", s.Done.Shards, of, s.Planned.Shards, len(s.Running))
		row("records", "%d", s.Done.Records)
	} else if s.State == folder.Planning {
		row("files", "%d listed so far", s.Listed)
	}
	if s.Retrying > 0 {
		row("retrying", "%d, such as: %s", s.Retrying, s.Trouble)
	}
	for _, failure := range slices.Compact(slices.Clone(s.Done.Examples)) { // a file may fail in each of its ranges
		row("failed", "%v", failure)
	}
	if more := s.Done.Failures - int64(len(s.Done.Examples)); more > 0 {
		row("failed", "%d more times; 'results' lists each file", more)
	}
	if s.Error != "" {
		row("error", "%s", s.Error)
	}
}

const elapsedPrecision = 100 * time.Millisecond

func percent(part, whole int64) int {
	if part >= whole {
		return 100
	}
	return int(100 * float64(part) / float64(whole))
}

// printJSON escapes more than JSON asks for: all that a terminal could act on.
func printJSON(w io.Writer, s hunt.Status) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	var line []byte
	for _, r := range string(text) {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			line = fmt.Appendf(line, `\u%04x`, r)
		} else {
			line = utf8.AppendRune(line, r)
		}
	}
	_, err = w.Write(append(line, '\n'))
	return err
}
