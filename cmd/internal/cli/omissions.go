package cli

import (
	"errors"
	"io"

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
func printScanOmissions(w io.Writer, ledger *input.Ledger, shallows scan.Shallows) {
	for _, tally := range ledger.Tallies() {
		if tally.Cause == scan.ErrUnopened.Error() {
			shallows.Archives = tally
		} else {
			printError(w, errors.New(tally.Line(scanRemedies)))
		}
	}
	if shallows.String() != "" {
		printError(w, errors.New(safetext.String(shallows.String())))
	}
}
