package findings

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

// A loop's data is that of its sites with minSiteShare of the costliest one's weight.
const (
	minSiteShare   = 10 * technique.Percent
	maxDataPerLoop = 4
)

// A loop is one scope over all its contexts, with what is charged to it. A function is charged
// only while no loop is active.
type loop struct {
	scope               *controlflow.Scope // nil for what ran outside any known function
	nodes               []*profile.Node
	entries, iterations uint64
	counts              profile.Counts
	byNode              map[*profile.Node]uint64 // the weight of each context

	sites   []profile.Site // costliest first
	exposed profile.Misses // of the sites
	samples uint64         // of the sites
	attacks bool
}

func (l *loop) isLoop() bool   { return l.scope != nil && l.scope.IsLoop() }
func (l *loop) weight() uint64 { return l.exposed.Cost() + l.samples }

func siteWeight(s profile.Site) uint64 { return s.Misses.Cost() + s.Samples }

func weightOf(c profile.Counts) uint64 { return c.Instructions + c.Misses.Cost() + c.Samples }

func (d *drawing) gatherLoops() {
	d.loops = map[*controlflow.Scope]*loop{}
	d.charge(d.Tree.Root, d.Tree.Root)
	for _, site := range d.Sites {
		if l := d.loops[site.Charged]; l != nil {
			l.sites = append(l.sites, site)
			l.exposed.Add(site.Misses)
			l.samples += site.Samples
		}
	}
	for _, l := range d.ranked {
		slices.SortStableFunc(l.sites, func(a, b profile.Site) int { return cmp.Compare(siteWeight(b), siteWeight(a)) })
	}
	slices.SortStableFunc(d.ranked, func(a, b *loop) int { return cmp.Compare(b.weight(), a.weight()) })
}

// charge gives the counts of node and its descendants to their innermost loops.
func (d *drawing) charge(node, charged *profile.Node) {
	own := d.loops[node.Scope]
	if own == nil {
		own = &loop{scope: node.Scope, byNode: map[*profile.Node]uint64{}}
		d.loops[node.Scope] = own
		d.ranked = append(d.ranked, own)
	}
	own.nodes = append(own.nodes, node)
	own.entries += node.Entries
	own.iterations += node.Iterations

	if node.IsLoop() || !charged.IsLoop() {
		charged = node
	}
	d.loops[charged.Scope].counts.Add(node.Self)
	d.loops[charged.Scope].byNode[charged] += weightOf(node.Self)
	for _, child := range node.Children {
		d.charge(child, charged)
	}
}

func (d *drawing) describe(l *loop) report.Loop {
	heaviest := slices.MaxFunc(l.nodes, func(a, b *profile.Node) int { return cmp.Compare(l.byNode[a], l.byNode[b]) })
	step := d.step(heaviest)
	described := report.Loop{
		Function:   step.Name,
		Location:   step.Location,
		Entries:    d.figure(profile.Entries, l.entries),
		Iterations: d.figure(profile.Entries, l.iterations),
		Counts:     d.counts(l.counts),
		CallPath:   d.callPath(heaviest),
		Data:       d.missedData(l),
	}
	if d.Measured&profile.LastLevelMisses != 0 {
		// Recursion folds a callee's node out from under the loop, but not its sites.
		described.Misses.Value = max(described.Misses.Value, l.exposed.Last)
		described.MissShare = new(min(1, ratio(described.Misses.Value, d.Cache.Total.Misses.Last)))
	}
	if len(l.sites) > 0 && l.sites[0].Pattern.Kind != "" {
		pattern := l.sites[0].Pattern
		described.Pattern = &report.Pattern{Kind: string(pattern.Kind), Stride: pattern.Stride, SetConflicts: pattern.SetConflicts}
	}
	if l.scope != nil {
		described.Source, described.Disassembly = list(l, step.Location)
	}
	return described
}

// missedData returns the variables and mappings behind the sites that matter.
func (d *drawing) missedData(l *loop) (targets []report.Target) {
	for _, site := range l.sites {
		if !minSiteShare.IsReached(siteWeight(site), siteWeight(l.sites[0])) {
			break
		}
		for _, data := range site.Data {
			target := d.target(data)
			isKnown := slices.ContainsFunc(targets, func(known report.Target) bool { return known.Region() == target.Region() })
			if !isKnown && len(targets) < maxDataPerLoop {
				targets = append(targets, target)
			}
		}
	}
	return targets
}
