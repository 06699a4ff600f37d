package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/pinspot/pinspot/cmd/internal/scan"
	"github.com/pinspot/pinspot/internal/input"
	"github.com/pinspot/pinspot/internal/safetext"
)

// What would have each command read what it passed over.
var (
	scanRemedies = input.Remedies{
		input.ErrLink:     "-L follows links",
		input.ErrPipe:     "give its path to read it",
		input.ErrDevice:   "give its path to read it",
		input.ErrExcluded: "by --glob or --iglob",
		input.ErrTooDeep:  "for --max-depth",
	}
	captureRemedies = input.Remedies{
		input.ErrDirectoryLink: "name it with -r to read it",
		input.ErrPipe:          "name it with -r to read it",
	}
	ruleRemedies = input.Remedies{
		input.ErrDirectoryLink: "name it with -S to read it",
		input.ErrPipe:          "name it with -S to read it",
	}
	staticRemedies = input.Remedies{
		input.ErrLink: "give its path to inspect it",
		errSkimmed:    "--deep searches it",
	}
)

func printOmissions(w io.Writer, ledger *input.Ledger, remedies input.Remedies) {
	for _, tally := range ledger.Tallies() {
		printError(w, errors.New(tally.Line(remedies)))
	}
}

// printScanOmissions ends with one line for all that --deep would add.
func printScanOmissions(w io.Writer, ledger *input.Ledger, hasUncomparedHashes bool) {
	var additions []string
	for _, tally := range ledger.Tallies() {
		if tally.Cause != scan.ErrUnopened.Error() {
			printError(w, errors.New(tally.Line(scanRemedies)))
			continue
		}
		additions = append(additions, "open "+english.Plural(int(tally.Count), "archive", "")+" ("+tally.Listing()+")")
	}
	if hasUncomparedHashes {
		additions = append(additions, "compare the hash indicators with the files' own hashes")
	}
	if len(additions) > 0 {
		printError(w, errors.New(safetext.String("--deep would also "+strings.Join(additions, ", and "))))
	}
}
