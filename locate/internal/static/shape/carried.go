package shape

import "slices"

// closeCycle works out how a loop changes one variable, from what it held on entry to the loop, at
// the start of an iteration and at the start of the next.
func (w *walker) closeCycle(initial, start, next cell) {
	w.recogniseStep(initial.value, start.value, next.value)
	recogniseInterval(start.origin(), next.origin())
	if start.from != nil && start.from.kind == carried {
		start.from.setInput(1, next.from)
	}
}

func (w *walker) recogniseStep(initial, start, next value) {
	a := start.only()
	if a == nil || a.kind != unknown {
		return
	}
	step := w.subtract(next, start)
	if step == (value{}) {
		a.choices = []value{initial}
		return
	}
	a.loop = w.loop
	if step.varies()&w.loop.inward() != 0 {
		a.choices = []value{initial, next}
		if isLoadedThrough(next, w.loop, func(link *atom) bool { return link == a }) {
			a.kind = chased
		}
		return
	}
	a.kind = counter
	a.source = initial
	if step.isConstant() {
		a.step = step.offset
	}
}

// isChasedIn reports whether a value is a pointer that a loop chases, or is loaded through one.
func isChasedIn(v value, l *loop) bool {
	isChased := func(a *atom) bool { return a.kind == chased && a.loop == l }
	return slices.ContainsFunc(v.used(), func(t term) bool { return isChased(t.atom) }) || isLoadedThrough(v, l, isChased)
}

// isLoadedThrough reports whether a value that changes in a loop is got from some atom by one load or more.
func isLoadedThrough(v value, l *loop, isStart func(*atom) bool) bool {
	const maxLinks = 256
	type link struct {
		*atom
		isLoadedFrom bool
	}
	var links []link
	seen := map[link]bool{}
	add := func(v value, isLoadedFrom bool) {
		for _, t := range v.used() {
			next := link{t.atom, isLoadedFrom}
			if t.atom.varies&l.inward() != 0 && !seen[next] {
				seen[next] = true
				links = append(links, next)
			}
		}
	}
	add(v, false)
	for i := 0; i < len(links) && i < maxLinks; i++ {
		at := links[i]
		if at.isLoadedFrom && isStart(at.atom) {
			return true
		}
		if at.kind == loaded {
			add(at.source, true)
		}
		for _, choice := range at.choices {
			add(choice, at.isLoadedFrom)
		}
	}
	return false
}

// earlierTimer stands for the read in the previous iteration, if a variable enters with a time.
func (w *walker) earlierTimer(initial cell) *event {
	if !initial.isTime() {
		return nil
	}
	return &event{kind: timerRead, loop: w.loop, position: w.position}
}

// recogniseInterval pairs a timer read with the one that the next iteration compares with it.
func recogniseInterval(earlier, last *event) {
	if earlier != nil && earlier.subtractedFrom != nil && last != nil && last.kind == timerRead && last.subtractedFrom == nil {
		last.subtractedFrom = earlier.subtractedFrom
	}
}
