package locate

import (
	"io"

	"github.com/pinspot/pinspot/locate/internal/view/textview"
	"github.com/pinspot/pinspot/locate/report"
)

type (
	// Report is the result of one analysis. Its fields are those of the JSON form, which its Write
	// method writes. Its strings come from the program, and are not to be trusted.
	Report = report.Report
	// Finding is a loop that attacks, or that misses the cache badly.
	Finding = report.Finding
	// Node is a function or loop of a report's tree.
	Node = report.Node
	// Verdict is the answer in one word.
	Verdict = report.Verdict
)

// The verdicts. Unknown means that the evidence cannot tell, and only a program that never ran is
// called Suspicious.
const (
	Attack          = report.Attack
	CacheUnfriendly = report.CacheUnfriendly
	Clean           = report.Clean
	Unknown         = report.Unknown
	Suspicious      = report.Suspicious
)

// ReadReport reads the JSON of a report from this release or an earlier one.
func ReadReport(r io.Reader) (*Report, error) { return report.Read(r) }

// WriteText writes a report for a terminal.
func WriteText(w io.Writer, r *Report, color bool) error { return textview.Write(w, r, color) }
