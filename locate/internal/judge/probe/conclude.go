package probe

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

const (
	// minRecurrence is how often an act must meet the same line or set to be "again and again".
	minRecurrence = 8
	// A loop with more subjects than maxWatched is going over a buffer, unless it dwells on each.
	maxWatched  = 1024
	minDwelling = 100
	// maxWords is how much of each line of an eviction set is used: a matrix walk uses it all.
	maxWords = 3
)

// A suspect is one technique in one context.
type suspect struct {
	kind    technique.Kind
	loop    *profile.Node
	tallies []*tally
	repeats uint64
}

// Conclude returns the probes that were seen, with their targets named by name.
func (d *Detector) Conclude(name func(layout.Spot) profile.Data) (probes []profile.Probe) {
	suspects := d.suspects()
	for _, s := range suspects {
		if !slices.ContainsFunc(suspects, s.isExplainedBy) {
			probes = append(probes, d.describe(s, name))
		}
	}
	return probes
}

func (d *Detector) suspects() (suspects []*suspect) {
	groups := map[tallyKey][]*tally{}
	for key, counted := range d.tallies.entries {
		if counted.count >= minRecurrence {
			group := tallyKey{act: key.act, loop: key.loop}
			groups[group] = append(groups[group], counted)
		}
	}
	for group, tallies := range groups {
		slices.SortFunc(tallies, func(a, b *tally) int { return cmp.Compare(a.spots[0].Addr, b.spots[0].Addr) })
		if len(tallies) > maxWatched {
			tallies = keep(tallies, func(t *tally) bool { return t.count >= minDwelling })
		}
		for _, rule := range rules {
			if rule.act != group.act {
				continue
			}
			s := &suspect{kind: rule.kind, loop: group.loop, tallies: rule.choose(tallies)}
			for _, counted := range s.tallies {
				s.repeats += counted.count
			}
			if s.repeats > 0 {
				suspects = append(suspects, s)
			}
		}
	}
	slices.SortFunc(suspects, func(a, b *suspect) int {
		return cmp.Or(cmp.Compare(b.repeats, a.repeats), cmp.Compare(a.kind, b.kind), cmp.Compare(header(a.loop), header(b.loop)))
	})
	return suspects
}

func header(node *profile.Node) uint64 {
	if node.Scope == nil {
		return 0
	}
	return node.Scope.Header
}

// rules pick, from what one loop did again and again, the part that is a technique.
var rules = []struct {
	act    act
	kind   technique.Kind
	choose func([]*tally) []*tally
}{
	// A cold look-up in a flushed table reloads few of the lines that were flushed for it.
	{timedReload, technique.FlushReload, each(func(t *tally) bool { return 8*t.count >= t.flushed.cleanFlushes || t.count >= 5*minDwelling })},
	{timedFlush, technique.FlushFlush, each(func(t *tally) bool { return !t.flushed.isWrittenBack() })},
	{hammered, technique.Hammer, each(func(t *tally) bool { return 4*t.count >= t.flushed.cleanFlushes })},
	{timedRead, technique.EvictReload, each((*tally).isEvictedOnPurpose)},
	{timedRead, technique.PrimeProbe, setsTimedByLine},
	{timedSet, technique.PrimeProbe, each(func(t *tally) bool { return t.isSparse() && (t.setSize <= maxSetSize || 2*t.primed > t.count) })},
}

func each(test func(*tally) bool) func([]*tally) []*tally {
	return func(tallies []*tally) []*tally { return keep(tallies, test) }
}

func keep(tallies []*tally, test func(*tally) bool) []*tally {
	return slices.DeleteFunc(slices.Clone(tallies), func(t *tally) bool { return !test(t) })
}

func (t *tally) isSparse() bool { return bits.OnesCount8(t.words) <= maxWords }

// isEvictedOnPurpose asks little of an eviction that is aimed at one set. One by sheer volume could
// be any work, so it must come before nearly every read, and the reads must keep a steady beat.
func (t *tally) isEvictedOnPurpose() bool {
	return t.isSparse() && (t.isAimedAt() || 10*t.evicted >= 8*t.count && 10*t.onBeat >= 7*t.count)
}

func (t *tally) isAimedAt() bool { return 10*t.aimedAt >= 4*t.count }

// setsTimedByLine picks the lines of eviction sets that are timed one by one: set by set, or in
// any steady order after a priming.
func setsTimedByLine(tallies []*tally) (chosen []*tally) {
	var bySet [setCount][]*tally
	for _, t := range keep(tallies, (*tally).isSparse) {
		bySet[setOf(t.spots[0].Addr)] = append(bySet[setOf(t.spots[0].Addr)], t)
	}
	for _, set := range bySet {
		var reads, inTurn, primed, distances uint64
		for _, t := range set {
			reads, inTurn, primed = reads+t.count, inTurn+t.afterCollider, primed+min(t.primed, t.onBeat)
			distances |= lineOf(t.spots[0].Addr) - lineOf(set[0].spots[0].Addr)
		}
		if len(set) < minSetSize || len(set) > maxSetSize || 2*inTurn < reads && 10*primed < 7*reads {
			continue
		}
		merged := *set[0]
		merged.sets, merged.setSize, merged.stride = 1, len(set), strideOf(distances)
		for _, t := range set[1:] {
			merged.count, merged.span, merged.spots = merged.count+t.count, merged.span+t.span, append(slices.Clip(merged.spots), t.spots...)
		}
		chosen = append(chosen, &merged)
	}
	return chosen
}

// isExplainedBy reports whether s is only a part of another attack, seen on its own.
func (s *suspect) isExplainedBy(other *suspect) bool {
	isRelated := s.loop == other.loop || profile.CommonLoop(s.loop, other.loop).IsLoop()
	switch [2]technique.Kind{s.kind, other.kind} {
	// The two differ only in which step is timed, so each finds the other in its gaps.
	case [2]technique.Kind{technique.FlushFlush, technique.FlushReload}:
		return 10*other.repeats >= 9*s.repeats && s.sharesLineWith(other)
	case [2]technique.Kind{technique.FlushReload, technique.FlushFlush}:
		return 10*s.repeats < 9*other.repeats && s.sharesLineWith(other)
	// A receiver's loop also flushes and reads what steers the victim.
	case [2]technique.Kind{technique.Hammer, technique.FlushReload}, [2]technique.Kind{technique.Hammer, technique.FlushFlush}:
		return isRelated && other.repeats >= min(s.repeats/8, 5*minDwelling)
	// The walk that evicts can fall between two timer reads.
	case [2]technique.Kind{technique.PrimeProbe, technique.EvictReload}:
		return isRelated && 2*other.repeats >= s.repeats
	}
	return false
}

func (s *suspect) sharesLineWith(other *suspect) bool {
	lines := map[*flushedLine]bool{}
	for _, t := range s.tallies {
		lines[t.flushed] = true
	}
	return slices.ContainsFunc(other.tallies, func(t *tally) bool { return lines[t.flushed] })
}

func (d *Detector) describe(s *suspect, name func(layout.Spot) profile.Data) profile.Probe {
	first := s.tallies[0]
	p := profile.Probe{Technique: s.kind, Node: s.loop, Repeats: s.repeats, Timer: first.timer.Name, TimerAt: first.timer.At}
	for _, t := range s.tallies {
		p.Span += t.span
		for _, spot := range t.spots {
			p.Targets = append(p.Targets, name(spot))
		}
		if t.flushed != nil {
			p.Flushes, p.FlushAt = p.Flushes+t.flushed.cleanFlushes, t.flushed.flushAt
		}
		if s.kind == technique.PrimeProbe || t.isAimedAt() {
			p.Sets, p.SetSize, p.Level = p.Sets+max(1, t.sets), t.setSize, d.geometry.CollisionLevel(t.stride)
		}
	}
	p.Span /= s.repeats
	return p
}
