package locate

import (
	"errors"
	"io"

	"github.com/pinspot/pinspot/locate/internal/judge/signature"
	"github.com/pinspot/pinspot/locate/internal/view/diff"
	"github.com/pinspot/pinspot/locate/internal/view/dot"
	"github.com/pinspot/pinspot/locate/internal/view/htmlview"
	"github.com/pinspot/pinspot/locate/internal/view/sarif"
	"github.com/pinspot/pinspot/locate/internal/view/stacks"
	"github.com/pinspot/pinspot/locate/report"
)

// ViewOptions adjust the pictures of a report. The zero value is ready for use.
type ViewOptions struct {
	// Metric is the count that weighs the tree, named as in the JSON: "misses", "samples" and so
	// on. If it is empty, one is picked that shows the gravest finding well.
	Metric string
	// Baseline is an earlier report, against which [WriteDiff] and [WriteHTML] show what changed.
	Baseline *Report
}

// Check finds a mistake in the options before there is a report.
func (o ViewOptions) Check() (err error) {
	if o.Metric != "" {
		_, err = report.MetricNamed(o.Metric)
	}
	return err
}

// WriteHTML writes one page that needs no other file and no network.
func WriteHTML(w io.Writer, r *Report, options ViewOptions) (err error) {
	var change *diff.Diff
	if options.Baseline != nil {
		change, err = diff.Compare(options.Baseline, r, options.Metric)
		if err != nil {
			return err
		}
	}
	return weighed(w, r, options, func(w io.Writer, r *Report, metric *report.Metric) error {
		return htmlview.Write(w, r, metric, change)
	})
}

// WritePprof writes a profile for pprof, with loops as frames and every count as a sample type.
func WritePprof(w io.Writer, r *Report, options ViewOptions) error {
	return weighed(w, r, options, stacks.WritePprof)
}

// WriteFolded writes folded stacks, as flame graph tools read them.
func WriteFolded(w io.Writer, r *Report, options ViewOptions) error {
	return weighed(w, r, options, stacks.WriteFolded)
}

// WriteDot draws the heaviest part of the tree for Graphviz.
func WriteDot(w io.Writer, r *Report, options ViewOptions) error {
	return weighed(w, r, options, dot.Write)
}

func weighed(w io.Writer, r *Report, options ViewOptions, write func(io.Writer, *Report, *report.Metric) error) error {
	metric, err := r.Weighing(options.Metric)
	if err != nil {
		return err
	}
	return write(w, r, metric)
}

// WriteDiff writes, for a terminal, how each loop has changed since options.Baseline.
func WriteDiff(w io.Writer, r *Report, options ViewOptions) error {
	if options.Baseline == nil {
		return errors.New("no baseline to compare the report with")
	}
	change, err := diff.Compare(options.Baseline, r, options.Metric)
	if err != nil {
		return err
	}
	return change.WriteText(w)
}

// WriteSARIF writes the findings for code scanning. Paths beneath root are made relative to it.
func WriteSARIF(w io.Writer, r *Report, root string) error { return sarif.Write(w, r, root) }

// WriteSignatures writes the distinctive bytes of each attack loop as a line of hex, with comments.
func WriteSignatures(w io.Writer, r *Report) error { return signature.WritePatterns(w, r) }

// WriteRules writes a rule for each attack loop, for package ids and for Suricata.
func WriteRules(w io.Writer, r *Report) error { return signature.WriteRules(w, r) }

// WriteYARA writes a YARA rule for each attack loop, with wildcards for what a linker may change.
func WriteYARA(w io.Writer, r *Report) error { return signature.WriteYARA(w, r) }

// SignatureGaps says in words which attack loops have no signature, or that there are no such loops.
func SignatureGaps(r *Report) []string { return signature.PatternGaps(r) }

// RuleGaps is like [SignatureGaps] for [WriteRules] and [WriteYARA], which cover more loops.
func RuleGaps(r *Report) []string { return signature.RuleGaps(r) }
