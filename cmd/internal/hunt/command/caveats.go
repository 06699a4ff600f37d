package command

import (
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/cmd/internal/hunt/folder"
	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/input"
)

// caveats are what the results of a hunt do not cover, though nothing has failed.
type caveats struct {
	unlisted    []input.Tally
	notCaptures input.Ledger
	unread      folder.Omissions
	blindSpots  folder.Counts
	hints       folder.Hints
}

func (c *caveats) add(summary folder.Summary) {
	for _, file := range summary.PassedOver {
		c.notCaptures.Add(string(file), whyNotCapture(file))
	}
	c.unread.Add(summary.Unread)
	c.blindSpots.Add(summary.BlindSpots)
	c.hints.Add(summary.Hints)
}

// whyNotCapture allows for the workers of the first release, which opened no hidden file.
func whyNotCapture(file folder.Path) error {
	if strings.HasPrefix(path.Base(string(file)), ".") {
		return errors.New("hidden, or not a capture")
	}
	return ids.ErrNotCapture
}

var remedies = input.Remedies{input.ErrLink: "-L follows links", input.ErrExcluded: "by --glob or --iglob"}

func (c *caveats) print(w io.Writer) {
	shallows := scan.Shallows{Hashes: c.hints.UncomparedHashes, Base64: c.hints.UnreadBase64}
	for _, tally := range slices.Concat(c.unlisted, c.notCaptures.Tallies(), c.unread.Tallies()) {
		if tally.Cause == scan.ErrUnopened.Error() {
			shallows.Archives = tally
		} else {
			say(w, "warning: %s", tally.Line(remedies))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.blindSpots)) {
		say(w, "warning: not inspected in full: %s=%d", name, c.blindSpots[name])
	}
	if c.hints.MissedByCRLF {
		say(w, "warning: %v", scan.ErrMissedByCRLF)
	}
	if shallows.String() != "" {
		say(w, "warning: %s", shallows)
	}
}
