package report

import (
	"fmt"
	"slices"
	"strings"
)

const staticEngine = "static"

// Merge returns one report for the files of a static sweep. It shares their findings.
func Merge(reports []*Report) *Report {
	if len(reports) == 1 {
		return reports[0]
	}
	merged := &Report{
		Schema: Schema, Engine: staticEngine, Verdict: Clean, Summary: "no loop has the shape of an attack",
		Cache: Cache{Source: "none"}, Findings: []Finding{},
		Tree: &Node{Step: Step{Kind: FunctionKind, Name: "all files"}, Children: []*Node{}},
	}
	var flagged uint64
	for _, r := range reports {
		if r.Tree != nil {
			merged.Tree.Children = append(merged.Tree.Children, r.Tree.renumbered(len(merged.Findings)))
		}
		if r.Partial {
			merged.Partial, merged.PartialReason = true, r.Path+": "+r.PartialReason
		}
		merged.Findings, merged.Warnings = append(merged.Findings, r.Findings...), append(merged.Warnings, r.Warnings...)
		if len(r.Findings) > 0 {
			flagged++
			merged.Verdict, merged.Summary = Suspicious, fmt.Sprintf("the shape of an attack in %s", Plural(flagged, "file"))
		}
	}
	return merged
}

// renumbered copies a tree for a report in which other findings come first.
func (n *Node) renumbered(first int) *Node {
	twin := *n
	twin.Findings, twin.Children = slices.Clone(n.Findings), slices.Clone(n.Children)
	for i := range twin.Findings {
		twin.Findings[i] += first
	}
	for i, child := range twin.Children {
		twin.Children[i] = child.renumbered(first)
	}
	return &twin
}

// Subject names what was observed: a command, a file, or failing those the top of the tree.
func (r *Report) Subject() string {
	switch {
	case len(r.Command) > 0:
		return strings.Join(r.Command, " ")
	case r.Path == "" && r.Tree != nil:
		return r.Tree.Name
	}
	return r.Path
}
