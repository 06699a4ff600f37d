package saved

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

// Merge returns one report for the files of a static sweep. It shares the details of their findings.
func Merge(reports []*report.Report) *report.Report {
	if len(reports) == 1 {
		return reports[0]
	}
	merged := &report.Report{
		Schema:   report.Schema,
		Engine:   report.EngineStatic,
		Cache:    report.Cache{Source: "none"},
		Findings: []report.Finding{},
		Tree:     &report.Node{Step: report.Step{Kind: report.FunctionKind, Name: "all files"}, Children: []*report.Node{}},
	}
	var flagged uint64
	var unfinished []*report.Report
	for _, r := range reports {
		merged.Programs += r.Programs
		merged.Skimmed = merged.Skimmed || r.Skimmed
		merged.Unread = append(merged.Unread, unreadOf(r)...)
		merged.Warnings = append(merged.Warnings, r.Warnings...)
		if isUnfinished(r) {
			unfinished = append(unfinished, r)
		}
		if len(r.Findings) == 0 {
			continue
		}
		flagged++
		if r.Tree != nil {
			first := len(merged.Findings)
			merged.Tree.Children = append(merged.Tree.Children, renumbered(r.Tree, func(i int) int { return first + i }))
		}
		merged.Findings = append(merged.Findings, r.Findings...)
	}
	putGravestFirst(merged)
	merged.Partial = len(unfinished) > 0
	merged.PartialReason = whyPartial(unfinished)
	switch {
	case flagged > 0:
		merged.Verdict, merged.Summary = report.Suspicious, "the shape of an attack in "+words.Plural(flagged, "file")
	case merged.Partial:
		merged.Verdict, merged.Summary = report.Unknown, merged.PartialReason
	default:
		merged.Verdict, merged.Summary = report.Clean, "no loop has the shape of an attack"
	}
	return merged
}

func isUnfinished(r *report.Report) bool { return r.Partial || r.Verdict == report.Unknown }

// unreadOf also serves a report that only says that it is unfinished, as those of the first release do.
func unreadOf(r *report.Report) []report.Unread {
	if len(r.Unread) == 0 && isUnfinished(r) {
		return []report.Unread{{Name: r.Subject(), Cause: cmp.Or(r.PartialReason, r.Summary)}}
	}
	return r.Unread
}

func whyPartial(unfinished []*report.Report) string {
	switch len(unfinished) {
	case 0:
		return ""
	case 1:
		r := unfinished[0]
		return r.Subject() + ": " + cmp.Or(r.PartialReason, r.Summary)
	}
	return words.Plural(uint64(len(unfinished)), "file") + " could not be judged in full"
}

func putGravestFirst(r *report.Report) {
	order := make([]int, len(r.Findings))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(&r.Findings[a]), rank(&r.Findings[b])) })
	sorted := make([]report.Finding, len(order))
	movedTo := make([]int, len(order))
	for to, from := range order {
		sorted[to] = r.Findings[from]
		movedTo[from] = to
	}
	r.Findings = sorted
	r.Tree = renumbered(r.Tree, func(i int) int { return movedTo[i] })
}

// The ranks of a sweep's findings, gravest first. Calibration tells of a whole attack, so it is above a half.
const (
	certain = iota
	doubtful
	calibrating
	half
	doubtfulCalibration
)

func rank(f *report.Finding) int {
	isDoubtful := f.InnocentReading != ""
	switch {
	case isDoubtful && f.Calibration:
		return doubtfulCalibration
	case f.Calibration:
		return calibrating
	case technique.Kind(f.Kind).IsHalf():
		return half
	case isDoubtful:
		return doubtful
	}
	return certain
}

// renumbered copies a tree for a report whose findings are in other places.
func renumbered(n *report.Node, place func(int) int) *report.Node {
	twin := *n
	twin.Findings = slices.Clone(n.Findings)
	twin.Children = slices.Clone(n.Children)
	for i, index := range twin.Findings {
		twin.Findings[i] = place(index)
	}
	for i, child := range twin.Children {
		twin.Children[i] = renumbered(child, place)
	}
	return &twin
}
