package probe

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/judge/dataflow"
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// A suspect is one technique in one context.
type suspect struct {
	technique.Count
	group
	tallies []*tally
}

// Conclusion is what a run showed.
type Conclusion struct {
	Probes []profile.Probe
	// Ordinary are the loops that meet a rule, and whose conduct shows them to be ordinary code.
	Ordinary []profile.Probe
	// Premises are of the probes that would be judged more mildly if their lines were live.
	Premises []Premise
	// HasTimedSet means that some walk over colliding lines was timed, however seldom.
	HasTimedSet bool
}

// A Premise is that nothing writes to the words which a probe loads. A witness of one thread cannot tell.
type Premise struct {
	Probe profile.Probe
	Words []uint64 // their addresses
	// IsOfEachWord means that one word which changes is enough for a doubt.
	IsOfEachWord bool
}

// Conclude judges the loops, and names their targets by name.
func (d *Detector) Conclude(name func(layout.Spot) profile.Data) (c Conclusion) {
	suspects := d.suspects()
	for _, s := range suspects {
		if slices.ContainsFunc(suspects, s.isPartOf) {
			continue
		}
		conduct := d.conductOf(s)
		found := conduct.weigh(s.Kind)
		p := d.describe(s, name)
		if found.isOrdinary {
			c.Ordinary = append(c.Ordinary, p)
			continue
		}
		p.InnocentReading = found.innocentReading
		p.IsCalibration = conduct.isCalibration(found)
		p.Notes = conduct.notes(s.Kind)
		c.Probes = append(c.Probes, p)
		if conduct.restsOnStillLines(s.Kind) {
			words := slices.DeleteFunc(s.words(), func(addr uint64) bool { return conduct.sinks[lineOf(addr)] })
			c.Premises = append(c.Premises, Premise{p, words, conduct.values >= dataflow.Folded})
		}
	}
	for key := range d.tallies.entries {
		c.HasTimedSet = c.HasTimedSet || key.act == timedSet
	}
	return c
}

func (d *Detector) suspects() (suspects []*suspect) {
	groups := map[group][]*tally{}
	for key, counted := range d.tallies.entries {
		if counted.count >= technique.MinRecurrence {
			groups[key.group] = append(groups[key.group], counted)
		}
	}
	for g, tallies := range groups {
		suspects = append(suspects, applyRules(g, tallies)...)
	}
	slices.SortFunc(suspects, func(a, b *suspect) int {
		return cmp.Or(cmp.Compare(b.Repeats, a.Repeats), cmp.Compare(a.Kind, b.Kind), cmp.Compare(header(a.loop), header(b.loop)))
	})
	return suspects
}

func applyRules(g group, tallies []*tally) (suspects []*suspect) {
	slices.SortFunc(tallies, func(a, b *tally) int { return cmp.Compare(a.firstAddr(), b.firstAddr()) })
	if len(tallies) > technique.MaxWatchedLines {
		tallies = keep(tallies, func(t *tally) bool { return t.count >= technique.MinRecurrenceInBuffer })
	}
	for _, rule := range rules {
		if rule.act != g.act {
			continue
		}
		s := &suspect{Count: technique.Count{Kind: rule.kind}, group: g, tallies: rule.choose(tallies)}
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
	if s.Kind.IsHalf() && !other.Kind.IsHalf() && s.sharesLineWith(other) {
		return true
	}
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
	lines := other.lines()
	return slices.ContainsFunc(s.tallies, func(t *tally) bool { return lines[lineOf(t.firstAddr())] })
}

// words returns an address that it uses in each of its lines.
func (s *suspect) words() (addrs []uint64) {
	for _, t := range s.tallies {
		for _, spot := range t.spots {
			addrs = append(addrs, spot.Addr)
		}
	}
	return addrs
}

func (s *suspect) lines() map[uint64]bool {
	lines := map[uint64]bool{}
	for _, addr := range s.words() {
		lines[lineOf(addr)] = true
	}
	return lines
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
