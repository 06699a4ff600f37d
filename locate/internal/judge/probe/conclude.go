package probe

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// A suspect is one technique in one context.
type suspect struct {
	technique.Count
	loop    *profile.Node
	tallies []*tally
}

// Conclude returns the probes that were seen, with their targets named by name.
func (d *Detector) Conclude(name func(layout.Spot) profile.Data) (probes []profile.Probe) {
	suspects := d.suspects()
	for _, s := range suspects {
		if !slices.ContainsFunc(suspects, s.isPartOf) {
			probes = append(probes, d.describe(s, name))
		}
	}
	return probes
}

func (d *Detector) suspects() (suspects []*suspect) {
	groups := map[tallyKey][]*tally{}
	for key, counted := range d.tallies.entries {
		if counted.count >= technique.MinRecurrence {
			group := tallyKey{act: key.act, loop: key.loop}
			groups[group] = append(groups[group], counted)
		}
	}
	for group, tallies := range groups {
		suspects = append(suspects, applyRules(group.act, group.loop, tallies)...)
	}
	slices.SortFunc(suspects, func(a, b *suspect) int {
		return cmp.Or(cmp.Compare(b.Repeats, a.Repeats), cmp.Compare(a.Kind, b.Kind), cmp.Compare(header(a.loop), header(b.loop)))
	})
	return suspects
}

// applyRules takes the tallies of one act in one loop.
func applyRules(a act, loop *profile.Node, tallies []*tally) (suspects []*suspect) {
	slices.SortFunc(tallies, func(a, b *tally) int { return cmp.Compare(a.firstAddr(), b.firstAddr()) })
	if len(tallies) > technique.MaxWatchedLines {
		tallies = keep(tallies, func(t *tally) bool { return t.count >= technique.MinRecurrenceInBuffer })
	}
	for _, rule := range rules {
		if rule.act != a {
			continue
		}
		s := &suspect{Count: technique.Count{Kind: rule.kind}, loop: loop, tallies: rule.choose(tallies)}
		for _, counted := range s.tallies {
			s.Repeats += counted.count
		}
		if s.Repeats > 0 {
			suspects = append(suspects, s)
		}
	}
	return suspects
}

func header(node *profile.Node) uint64 {
	if node.Scope == nil {
		return 0
	}
	return node.Scope.Header
}

// isPartOf reports whether s is only a part of another attack, seen on its own.
func (s *suspect) isPartOf(other *suspect) bool {
	switch s.PartOf(other.Count) {
	case technique.SameLines:
		return s.sharesLineWith(other)
	case technique.SameLoop:
		return s.loop == other.loop || profile.CommonLoop(s.loop, other.loop).IsLoop()
	default:
		return false
	}
}

func (s *suspect) sharesLineWith(other *suspect) bool {
	lines := map[*flushedLine]bool{}
	for _, t := range s.tallies {
		lines[t.flushed] = true
	}
	return slices.ContainsFunc(other.tallies, func(t *tally) bool { return lines[t.flushed] })
}

func (d *Detector) describe(s *suspect, name func(layout.Spot) profile.Data) profile.Probe {
	timer := s.tallies[0].timer
	p := profile.Probe{Technique: s.Kind, Node: s.loop, Repeats: s.Repeats, Timer: timer.Name, TimerAt: timer.At}
	for _, t := range s.tallies {
		p.Span += t.span
		for _, spot := range t.spots {
			p.Targets = append(p.Targets, name(spot))
		}
		if t.flushed != nil {
			p.Flushes += t.flushed.cleanFlushes
			p.FlushAt = t.flushed.flushAt
		}
		if s.Kind == technique.PrimeProbe || t.isAimedAt() {
			p.Sets += max(1, t.sets)
			p.SetSize = t.setSize
			p.Level = d.geometry.CollisionLevel(t.stride)
		}
	}
	p.Span /= s.Repeats
	return p
}
