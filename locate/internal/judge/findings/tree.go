package findings

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

// maxReportedNodes keeps a report to some megabytes.
const maxReportedNodes = 20_000

// A subtree is a node with the sum of all that lies beneath it.
type subtree struct {
	node     *profile.Node
	total    profile.Counts
	isNamed  bool // a finding names the node or a descendant
	children []*subtree
}

func (d *drawing) tree() *report.Node {
	var weights []uint64
	root := d.sum(d.Tree.Root, &weights)
	var minWeight uint64
	if len(weights) > maxReportedNodes {
		slices.Sort(weights)
		minWeight = weights[len(weights)-maxReportedNodes] + 1
	}
	return d.reportNode(root, minWeight)
}

func (d *drawing) sum(node *profile.Node, weights *[]uint64) *subtree {
	s := &subtree{node: node, total: node.Self, isNamed: d.named[node] != nil}
	for _, child := range node.Children {
		summed := d.sum(child, weights)
		s.total.Add(summed.total)
		s.isNamed = s.isNamed || summed.isNamed
		s.children = append(s.children, summed)
	}
	*weights = append(*weights, weightOf(s.total))
	return s
}

func (d *drawing) reportNode(s *subtree, minWeight uint64) *report.Node {
	node := &report.Node{
		Step:      d.step(s.node),
		Entries:   d.figure(profile.Entries, s.node.Entries),
		Counts:    d.counts(s.total),
		Self:      d.counts(s.node.Self),
		Recursive: s.node.Recursive,
		Findings:  d.named[s.node],
		Children:  []*report.Node{},
	}
	if s.node.IsLoop() {
		node.Iterations = d.figure(profile.Entries, s.node.Iterations)
		node.Irreducible = s.node.Scope.Irreducible
	}
	slices.SortStableFunc(s.children, func(a, b *subtree) int { return cmp.Compare(weightOf(b.total), weightOf(a.total)) })
	for _, child := range s.children {
		if child.isNamed || weightOf(child.total) >= minWeight {
			node.Children = append(node.Children, d.reportNode(child, minWeight))
		} else {
			node.Omitted++
		}
	}
	return node
}
