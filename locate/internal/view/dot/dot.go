// Package dot draws a report's tree for Graphviz, with the path to each finding marked.
package dot

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pinspot/pinspot/internal/safetext"
	"github.com/pinspot/pinspot/locate/internal/view/remark"
	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	// maxNodes is about what fits a page. The paths to findings are drawn beyond it.
	maxNodes      = 120
	maxLabelWidth = 80
)

// Write draws the heaviest nodes by a metric, which may be nil.
func Write(w io.Writer, r *report.Report, metric *report.Metric) error {
	g := graph{report: r, metric: metric, guilty: map[*report.Node]bool{}}
	kept, total := g.choose()
	title := []string{shorten(fmt.Sprintf("%s: %s", r.Verdict, r.Summary), 2*maxLabelWidth), "cache figures: " + r.Cache.Source}
	title = append(title, caveats(r)...)
	if len(kept) < total {
		title = append(title, fmt.Sprintf("the %d weightiest of %s", len(kept), words.Plural(uint64(total), "node")))
	}

	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph pinspot {\n\tgraph [label=%s, labelloc=t, fontname=Helvetica];\n", quote(title))
	fmt.Fprintln(out, "\tnode [shape=box, fontname=Helvetica, fontsize=11];")
	ids := map[*report.Node]int{}
	r.Walk(func(path []*report.Node) {
		node := path[len(path)-1]
		if !kept[node] {
			return
		}
		ids[node] = len(ids)
		fmt.Fprintf(out, "\tn%d [label=%s, %s];\n", ids[node], quote(g.label(node)), g.style(node))
		if len(path) > 1 {
			fmt.Fprintf(out, "\tn%d -> n%d [%s];\n", ids[path[len(path)-2]], ids[node], g.stroke(node))
		}
	})
	fmt.Fprintln(out, "}")
	return out.Flush()
}

// caveats says what the picture cannot show.
func caveats(r *report.Report) (lines []string) {
	const maxUnread = 10
	if r.Partial && r.PartialReason != r.Summary {
		lines = append(lines, shorten("partial: "+r.PartialReason, 2*maxLabelWidth))
	}
	for _, part := range r.Unread[:min(len(r.Unread), maxUnread)] {
		lines = append(lines, shorten("unknown: "+part.String(), 2*maxLabelWidth))
	}
	if len(r.Unread) > maxUnread {
		lines = append(lines, fmt.Sprintf("and %d more", len(r.Unread)-maxUnread))
	}
	return lines
}

type graph struct {
	report *report.Report
	metric *report.Metric
	guilty map[*report.Node]bool
}

func (g *graph) weight(node *report.Node) uint64 {
	if g.metric == nil {
		return 0
	}
	return g.metric.Of(&node.Counts).Value
}

func (g *graph) choose() (kept map[*report.Node]bool, total int) {
	var nodes []*report.Node
	parents := map[*report.Node]*report.Node{}
	mark := func(set map[*report.Node]bool, node *report.Node) {
		for ; node != nil && !set[node]; node = parents[node] {
			set[node] = true
		}
	}
	kept = map[*report.Node]bool{}
	g.report.Walk(func(path []*report.Node) {
		node := path[len(path)-1]
		nodes = append(nodes, node)
		if len(path) > 1 {
			parents[node] = path[len(path)-2]
		}
		if len(node.Findings) > 0 {
			mark(g.guilty, node)
			mark(kept, node)
		}
	})
	slices.SortStableFunc(nodes, func(a, b *report.Node) int { return cmp.Compare(g.weight(b), g.weight(a)) })
	for _, node := range nodes {
		if len(kept) < maxNodes {
			mark(kept, node)
		}
	}
	return kept, len(nodes)
}

func (g *graph) label(node *report.Node) []string {
	lines := []string{shorten(node.String(), maxLabelWidth)}
	if node.Iterations.Measured {
		lines = append(lines, words.Plural(node.Iterations.Value, "iteration"))
	}
	if g.metric != nil {
		share := float64(g.weight(node)) / float64(max(1, g.weight(g.report.Tree)))
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", g.metric.Label, words.Number(g.weight(node)), words.Percent(share)))
	}
	for _, i := range node.Findings {
		f := &g.report.Findings[i]
		lines = append(lines, f.Title()+remark.InBrackets(f))
		if f.InnocentReading != "" {
			lines = append(lines, shorten("or else: "+f.InnocentReading, 2*maxLabelWidth))
		}
	}
	return lines
}

func (g *graph) style(node *report.Node) string {
	style, fill := "filled", "#eef1f6"
	if node.Kind == report.LoopKind {
		style, fill = "filled,rounded", "#d9f0ee"
	}
	isCertain := func(i int) bool { return g.report.Findings[i].InnocentReading == "" }
	switch {
	case slices.ContainsFunc(node.Findings, isCertain):
		fill = "#fbd5d5"
	case len(node.Findings) > 0:
		style, fill = style+",dashed", "#fde3c8"
	}
	return fmt.Sprintf("style=%q, fillcolor=%q, %s", style, fill, g.stroke(node))
}

func (g *graph) stroke(node *report.Node) string {
	if g.guilty[node] {
		return `color="#c62828", penwidth=2.5`
	}
	return `color="#8a94a6"`
}

// Graphviz reads backslash escapes and HTML entities in a label.
var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func quote(lines []string) string {
	for i, line := range lines {
		lines[i] = escapes.Replace(safetext.String(line))
	}
	return `"` + strings.Join(lines, `\n`) + `"`
}

func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
