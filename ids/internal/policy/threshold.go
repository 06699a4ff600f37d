package policy

import "github.com/pinspot/pinspot/ids/internal/rule"

// A counter counts a rule's matches in one period.
type counter struct {
	start   int64
	matches uint64
	next    uint64 // the match that alerts, in a backoff
}

// lets counts the match in hand against one of its rule's thresholds, and reports whether it gets through.
func (p *Policy) lets(nth int) bool {
	t := &p.match.Rule.Thresholds[nth]
	if t.Type == rule.Suppress && t.Track == rule.ByRule {
		return false
	}
	if t.Type == rule.Suppress {
		src, dst := t.Addresses.Contains(p.match.Tuple.Src), t.Addresses.Contains(p.match.Tuple.Dst)
		return (!src || t.Track == rule.ByDestination) && (!dst || t.Track == rule.BySource)
	}
	c, count := p.counter(t, nth), uint64(t.Count)
	c.matches++
	switch t.Type {
	case rule.Limit:
		return c.matches <= count
	case rule.Every:
		return c.matches%count == 0
	case rule.Once:
		return c.matches == count
	case rule.Beyond:
		return c.matches > count
	default:
		if c.matches < max(c.next, count) {
			return false
		}
		c.next = c.matches * uint64(t.Multiplier)
		return true
	}
}

func (p *Policy) counter(t *rule.Threshold, nth int) *counter {
	k, now := p.hosts(t.Track), p.match.Time
	k.id, k.nth = p.match.Rule.ID, nth
	if t.Track == rule.ByFlow {
		counters := p.flow().counters
		if c := counters[k]; c == nil || t.Type != rule.Backoff && c.start+int64(t.Period) < now {
			counters[k] = &counter{start: now}
		}
		return counters[k]
	}
	if c := p.counters.get(k, now); c != nil {
		return c
	}
	return p.counters.put(k, now, t.Period)
}
