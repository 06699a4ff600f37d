package shape

import "slices"

// untimedWalksIn returns the walks within a loop that no short timed code holds.
func (w *walker) untimedWalksIn(l *loop, timed map[*event]bool) (walks []*setWalk) {
	w.judge.spent += len(l.events)
	for _, stretch := range stretchesOf(l) {
		if w.judge.GaveUp() {
			break
		}
		inner := stretch[0].loop.childOf(l)
		var walk *setWalk
		if !slices.ContainsFunc(stretch, func(e *event) bool { return timed[e] || e.interruptsWalk() }) {
			walk = w.walkIn(stretch, l)
		}
		switch {
		case walk != nil:
			walks = append(walks, walk)
		case inner != nil:
			walks = append(walks, w.untimedWalksIn(inner, timed)...)
		}
	}
	return walks
}

func (e *event) interruptsWalk() bool {
	return e.kind == timerRead || e.kind == flush || e.kind == unseenWork
}

// stretchesOf cuts the events of a loop into those of each inner loop, and the straight runs between.
func stretchesOf(l *loop) (stretches [][]*event) {
	first := 0
	for i, e := range l.events {
		inner := e.loop.childOf(l)
		isLast := i+1 == len(l.events)
		if isLast || l.events[i+1].loop.childOf(l) != inner || inner == nil && (e.interruptsWalk() || l.events[i+1].interruptsWalk()) {
			stretches = append(stretches, l.events[first:i+1])
			first = i + 1
		}
	}
	return stretches
}
