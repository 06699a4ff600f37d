package findings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/judge/signature"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/report"
)

const (
	// minRepeats is half of the thousand repeats that must be found, since warming up and
	// interruptions hide some.
	minRepeats = 500
	maxTargets = 1024
)

// An attack is one technique in one loop, over all its contexts.
type attack struct {
	profile.Probe // of the busiest context, with the repeats and targets of all
	nodes         []*profile.Node
}

func (d *drawing) findAttacks() {
	for _, a := range mergeProbes(d.Probes) {
		if a.Repeats < minRepeats && !a.Inferred {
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
		technique profile.Technique
		scope     *controlflow.Scope
	}
	byKey := map[key]*attack{}
	busiestFirst := func(a, b profile.Probe) int { return cmp.Compare(b.Repeats, a.Repeats) }
	for _, probe := range slices.SortedStableFunc(slices.Values(probes), busiestFirst) {
		if a := byKey[key{probe.Technique, probe.Node.Scope}]; a != nil {
			a.Repeats += probe.Repeats
			a.Flushes = max(a.Flushes, probe.Flushes)
			a.Targets, a.nodes = append(slices.Clip(a.Targets), probe.Targets...), append(a.nodes, probe.Node)
			continue
		}
		attacks = append(attacks, &attack{probe, []*profile.Node{probe.Node}})
		byKey[key{probe.Technique, probe.Node.Scope}] = attacks[len(attacks)-1]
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
		sentences = behaviour(p)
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

// behaviour puts in words what was counted.
func behaviour(p *profile.Probe) []string {
	lines, repeats := report.Plural(uint64(len(p.Targets)), "cache line"), report.Number(p.Repeats)
	flushed := fmt.Sprintf("It flushed the same %s %s times, without writing to them in between.", lines, report.Number(p.Flushes))
	span := fmt.Sprintf("between two timer reads %s apart", report.Plural(p.Span, "instruction"))
	set := fmt.Sprintf("%d lines that collide in one set of L%d", p.SetSize, p.Level)

	switch p.Technique {
	case profile.FlushReload:
		return []string{flushed, fmt.Sprintf("It timed %s reloads of them, each %s.", repeats, span)}
	case profile.FlushFlush:
		return []string{flushed, fmt.Sprintf("It timed %s of the flushes themselves, each %s.", repeats, span)}
	case profile.Hammer:
		return []string{flushed, fmt.Sprintf(
			"It fetched them from memory again %s times, one every %s, and timed none of it.", repeats, report.Plural(p.Span, "instruction"))}
	case profile.PrimeProbe:
		return []string{
			fmt.Sprintf("It keeps walking %s, each of %s, and ignores the rest of each line.", report.Plural(uint64(p.Sets), "eviction set"), set),
			fmt.Sprintf("It timed them %s times, each time %s.", repeats, span),
		}
	}
	if p.SetSize == 0 {
		set = "more memory than the cache holds"
	}
	return []string{
		fmt.Sprintf("It keeps evicting the same %s, without a flush, by walking %s.", lines, set),
		fmt.Sprintf("It timed %s reloads of them, each %s.", repeats, span),
	}
}
