package saved

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

// Merge returns one report for the files of a static sweep. It shares their findings.
func Merge(reports []*report.Report) *report.Report {
	if len(reports) == 1 {
		return reports[0]
	}
	merged := &report.Report{
		Schema:   report.Schema,
		Engine:   report.EngineStatic,
		Verdict:  report.Clean,
		Summary:  "no loop has the shape of an attack",
		Cache:    report.Cache{Source: "none"},
		Findings: []report.Finding{},
		Tree:     &report.Node{Step: report.Step{Kind: report.FunctionKind, Name: "all files"}, Children: []*report.Node{}},
	}
	var flagged uint64
	for _, r := range reports {
		if r.Tree != nil {
			merged.Tree.Children = append(merged.Tree.Children, renumbered(r.Tree, len(merged.Findings)))
		}
		if r.Partial {
			merged.Partial = true
			merged.PartialReason = r.Path + ": " + r.PartialReason
		}
		merged.Findings = append(merged.Findings, r.Findings...)
		merged.Warnings = append(merged.Warnings, r.Warnings...)
		if len(r.Findings) > 0 {
			flagged++
			merged.Verdict = report.Suspicious
			merged.Summary = "the shape of an attack in " + words.Plural(flagged, "file")
		}
	}
	return merged
}

// renumbered copies a tree for a report in which other findings come first.
func renumbered(n *report.Node, first int) *report.Node {
	twin := *n
	twin.Findings = slices.Clone(n.Findings)
	twin.Children = slices.Clone(n.Children)
	for i := range twin.Findings {
		twin.Findings[i] += first
	}
	for i, child := range twin.Children {
		twin.Children[i] = renumbered(child, first)
	}
	return &twin
}
