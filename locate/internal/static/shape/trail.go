package shape

import (
	"cmp"
	"slices"
)

// A trail leads back through the events on the paths to some point. The record has the events of
// both sides of a branch one after the other, and a trail has only those that can come before.
type trail struct {
	event   *event // nil where paths meet
	earlier [2]*trail
}

func (t *trail) joined(other *trail) *trail {
	if t == nil || other == nil || t == other {
		return either(t, other)
	}
	return &trail{earlier: [2]*trail{t, other}}
}

// maxTrail is far more events than any timed code of a probe holds.
const maxTrail = 2000

// sinceLastTimer returns the latest timer read that can come before an event with no other in
// between, and what may happen from there on. If none is near, start is nil.
func (w *walker) sinceLastTimer(end *event) (start *event, inside []*event) {
	seen := map[*trail]bool{}
	for waiting := []*trail{end.trail.earlier[0]}; len(waiting) > 0 && len(seen) < maxTrail; waiting = waiting[1:] {
		t := waiting[0]
		if t == nil || seen[t] {
			continue
		}
		seen[t] = true
		if t.event != nil && t.event.kind == timerRead {
			if start == nil || t.event.position > start.position {
				start = t.event
			}
			continue
		}
		if t.event != nil {
			inside = append(inside, t.event)
		}
		waiting = append(waiting, t.earlier[:]...)
	}
	w.judge.spent += len(seen)
	inside = filter(inside, func(e *event) bool { return start == nil || e.position > start.position })
	slices.Reverse(inside)
	slices.SortStableFunc(inside, func(a, b *event) int { return cmp.Compare(a.position, b.position) })
	return start, inside
}
