package findings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/judge/signature"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
	"github.com/pinspot/pinspot/locate/report"
)

// maxTargets keeps a report small where a loop dwells on the lines of a whole buffer.
const maxTargets = technique.MaxWatchedLines

// An attack is one technique in one loop, over all its contexts.
type attack struct {
	profile.Probe // of the busiest context, with the repeats and targets of all
	nodes         []*profile.Node
}

func (d *drawing) findAttacks() {
	for _, a := range mergeProbes(d.Probes) {
		if a.Repeats < technique.MinRepeats && !a.Inferred {
			continue
		}
		loop := d.loops[a.Node.Scope]
		loop.attacks = true
		finding := report.Finding{Kind: string(a.Technique), Loop: d.describe(loop), Evidence: d.evidence(&a.Probe)}
		finding.CallPath = d.callPath(a.Node)
		if scope := a.Node.Scope; scope != nil && scope.Graph.File != nil {
			finding.FileOffset = report.Hex(scope.Graph.File.Offset(scope.Header))
			finding.Signature = signature.Of(scope, a.FlushAt, a.TimerAt)
		}
		for _, data := range a.Targets[:min(len(a.Targets), maxTargets)] {
			finding.Targets = append(finding.Targets, d.target(data))
		}
		if len(a.Targets) > maxTargets {
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("Only the first %d lines are listed.", maxTargets))
		}
		d.add(finding, a.nodes)
	}
}

// mergeProbes returns the attacks, most repeated first.
func mergeProbes(probes []profile.Probe) (attacks []*attack) {
	type key struct {
		kind  technique.Kind
		scope *controlflow.Scope
	}
	byKey := map[key]*attack{}
	busiestFirst := func(a, b profile.Probe) int { return cmp.Compare(b.Repeats, a.Repeats) }
	for _, probe := range slices.SortedStableFunc(slices.Values(probes), busiestFirst) {
		k := key{probe.Technique, probe.Node.Scope}
		a := byKey[k]
		if a == nil {
			a = &attack{Probe: probe}
			byKey[k] = a
			attacks = append(attacks, a)
		} else {
			a.Repeats += probe.Repeats
			a.Flushes = max(a.Flushes, probe.Flushes)
			a.Targets = append(slices.Clip(a.Targets), probe.Targets...)
		}
		a.nodes = append(a.nodes, probe.Node)
	}
	for _, a := range attacks {
		a.Targets = slices.Compact(slices.SortedFunc(slices.Values(a.Targets), func(a, b profile.Data) int {
			return cmp.Or(cmp.Compare(a.Mapping, b.Mapping), cmp.Compare(a.Offset, b.Offset))
		}))
	}
	slices.SortStableFunc(attacks, func(a, b *attack) int { return busiestFirst(a.Probe, b.Probe) })
	return attacks
}

func (d *drawing) evidence(p *profile.Probe) (sentences []string) {
	if !p.Inferred {
		sentences = p.Technique.Evidence(technique.Trace, p.Facts())
	}
	if p.FlushAt.Addr != 0 {
		sentences = append(sentences, fmt.Sprintf("The flush is %s.", d.describePlace(p.FlushAt)))
	}
	if p.TimerAt.Addr != 0 {
		sentences = append(sentences, fmt.Sprintf("The timer is %s, read %s.", p.Timer, d.describePlace(p.TimerAt)))
	}
	if slices.ContainsFunc(p.Targets, func(data profile.Data) bool { return data.Shared }) {
		sentences = append(sentences, "Other processes can map the same memory, so their use of it would show.")
	}
	return append(sentences, p.Notes...)
}
