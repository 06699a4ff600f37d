package textview

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/words"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	// minShare is how much of the run's work, misses or samples earns a node its row.
	minShare    = 0.05
	maxTreeRows = 40
)

// A pruning is the tree cut down to the paths of findings and to the heaviest nodes.
type pruning struct {
	table
	kept map[*report.Node]bool
}

func (p *page) tree(root *report.Node) {
	if root == nil || len(root.Children) == 0 {
		return
	}
	t := &pruning{kept: map[*report.Node]bool{}}
	t.headings = []string{"entries", "iterations", "accesses", "L1 misses", "LL misses", "flushes", "timer reads", "samples", "native misses"}
	total := t.choose(root)
	t.addNode(root, "", "")
	p.gap()
	p.line(bold, fmt.Sprintf("Functions and loops (%s of %s)", words.Number(uint64(len(t.rows))), words.Number(uint64(total))))
	p.table(&t.table)
}

// choose keeps the nodes worth showing, and returns how many there are in all.
func (t *pruning) choose(root *report.Node) int {
	parents := map[*report.Node]*report.Node{}
	nodes := []*report.Node{root}
	for i := 0; i < len(nodes); i++ {
		for _, child := range nodes[i].Children {
			parents[child], nodes = nodes[i], append(nodes, child)
		}
	}
	keep := func(node *report.Node) {
		for ; node != nil && !t.kept[node]; node = parents[node] {
			t.kept[node] = true
		}
	}
	slices.SortStableFunc(nodes, func(a, b *report.Node) int { return cmp.Compare(share(b, root), share(a, root)) })
	shown := map[int]bool{}
	for _, node := range nodes {
		for _, finding := range node.Findings {
			if finding < maxFindings && !shown[finding] {
				shown[finding] = true
				keep(node)
			}
		}
	}
	for _, node := range nodes {
		if len(t.kept) < maxTreeRows && share(node, root) >= minShare {
			keep(node)
		}
	}
	return len(nodes)
}

// share is the node's largest part in any figure of the whole.
func share(node, root *report.Node) float64 {
	of := func(part, whole report.Figure) float64 { return float64(part.Value) / float64(max(1, whole.Value)) }
	return max(of(node.Instructions, root.Instructions), of(node.L1Misses, root.L1Misses), of(node.Misses, root.Misses), of(node.Samples, root.Samples))
}

func (t *pruning) addNode(node *report.Node, branch, trunk string) {
	s, label := plain, shorten(node.String(), maxNameLength)
	if node.Recursive {
		label += " (recursive)"
	}
	for _, finding := range node.Findings {
		s, label = bold, fmt.Sprintf("%s  <- finding %d", label, finding+1)
	}
	t.add(s, branch+label, nonZero(node.Entries.Value), nonZero(node.Iterations.Value), nonZero(node.Accesses.Value), nonZero(node.L1Misses.Value),
		nonZero(node.Misses.Value), nonZero(node.Flushes.Value), nonZero(node.TimerReads.Value), nonZero(node.Samples.Value),
		nonZero(node.NativeMisses.Value))

	children := slices.DeleteFunc(slices.Clone(node.Children), func(child *report.Node) bool { return !t.kept[child] })
	for i, child := range children {
		if i == len(children)-1 {
			t.addNode(child, trunk+"└ ", trunk+"  ")
		} else {
			t.addNode(child, trunk+"├ ", trunk+"│ ")
		}
	}
}
