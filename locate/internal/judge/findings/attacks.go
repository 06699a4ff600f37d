package findings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/controlflow"
	"github.com/pinspot/pinspot/locate/internal/binary/object"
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
	attacks := slices.DeleteFunc(mergeProbes(joinHalves(d.Probes)), func(a *attack) bool { return isRare(&a.Probe) })
	for _, a := range onePerLoop(attacks) {
		loop := d.loops[a.Node.Scope]
		loop.attacks = true
		finding := report.Finding{Kind: string(a.Technique), Loop: d.describe(loop), Evidence: d.evidence(&a.Probe)}
		finding.CallPath = d.callPath(a.Node)
		finding.InnocentReading = a.InnocentReading
		finding.Calibration = a.IsCalibration
		d.sign(&finding, &a.Probe)
		for _, data := range a.Targets[:min(len(a.Targets), maxTargets)] {
			finding.Targets = append(finding.Targets, d.target(data))
		}
		if len(a.Targets) > maxTargets {
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("Only the first %d lines are listed.", maxTargets))
		}
		d.add(finding, a.nodes)
	}
}

// An attackKey is a kind and a loop: the source's where that is known, since a compiler may make several of one.
type attackKey struct {
	kind   technique.Kind
	scope  *controlflow.Scope
	object *object.File
	file   string
	line   int
}

func keyOf(probe *profile.Probe) attackKey {
	scope := probe.Node.Scope
	if scope == nil || !scope.IsLoop() {
		return attackKey{kind: probe.Technique, scope: scope}
	}
	statement := object.UserFrame(scope.Source())
	if statement.Line == 0 {
		return attackKey{kind: probe.Technique, scope: scope}
	}
	return attackKey{kind: probe.Technique, object: scope.Graph.File, file: statement.File, line: statement.Line}
}

func isRare(p *profile.Probe) bool { return p.Repeats < technique.MinRepeats && !p.Inferred }

// mergeProbes returns the attacks, gravest first, and among equals the most repeated.
func mergeProbes(probes []profile.Probe) (attacks []*attack) {
	byKey := map[attackKey]*attack{}
	busiestFirst := func(a, b profile.Probe) int { return cmp.Compare(b.Repeats, a.Repeats) }
	for _, probe := range slices.SortedStableFunc(slices.Values(probes), busiestFirst) {
		probe.InnocentReading = cmp.Or(probe.InnocentReading, probe.Technique.InnocentReading())
		k := keyOf(&probe)
		a := byKey[k]
		if a == nil {
			a = &attack{Probe: probe}
			byKey[k] = a
			attacks = append(attacks, a)
		} else {
			a.Repeats += probe.Repeats
			a.IsCalibration = a.IsCalibration && probe.IsCalibration
			if probe.InnocentReading == "" {
				a.InnocentReading = ""
			}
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
	slices.SortStableFunc(attacks, func(a, b *attack) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), busiestFirst(a.Probe, b.Probe))
	})
	return attacks
}

// onePerLoop keeps the gravest attack of each loop, and among equals the kind that takes precedence.
func onePerLoop(attacks []*attack) []*attack {
	kinds := technique.Kinds()
	chosen := map[*controlflow.Scope]*attack{}
	for _, a := range attacks {
		first := chosen[a.Node.Scope]
		if first == nil || first.rank() == a.rank() && slices.Index(kinds, a.Technique) < slices.Index(kinds, first.Technique) {
			chosen[a.Node.Scope] = a
		}
	}
	return slices.DeleteFunc(attacks, func(a *attack) bool { return chosen[a.Node.Scope] != a })
}

// The ranks of attacks, gravest first.
const (
	certain = iota
	doubtful
	calibrating
	doubtfulCalibration
)

func (a *attack) rank() int {
	switch isDoubtful := a.InnocentReading != ""; {
	case isDoubtful && a.IsCalibration:
		return doubtfulCalibration
	case isDoubtful:
		return doubtful
	case a.IsCalibration:
		return calibrating
	}
	return certain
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
	if p.IsCalibration {
		sentences = append(sentences, "It looks like calibration: it only learns how long a hit or a miss takes.")
	}
	return append(sentences, p.Notes...)
}
