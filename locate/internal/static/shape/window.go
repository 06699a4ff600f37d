package shape

import "slices"

// A probe times next to nothing. The limits leave room for what unoptimised code adds.
const (
	maxWindowInstructions = 250
	maxWindowAccesses     = 8
	maxWindowLines        = 4
)

// A window is what happens between two timer reads in one loop.
type window struct {
	start, end   *event
	inside       []*event
	instructions int
}

// windows returns the windows that a loop repeats.
func (w *walker) windows() []window {
	return slices.DeleteFunc(w.allWindows(), func(win window) bool { return win.loop().depth == 0 })
}

func (w *walker) allWindows() (windows []window) {
	previous := -1
	for i, end := range w.events {
		if end.kind != timerRead {
			continue
		}
		if previous >= 0 {
			start := w.events[previous]
			isBetweenIntervals := start.endsInterval && start.subtractedFrom == nil && end.subtractedFrom != nil && !end.endsInterval
			if start.loop == end.loop && !isBetweenIntervals {
				windows = append(windows, window{start, end, w.events[previous+1 : i], end.position - start.position})
			}
		}
		if next := end.subtractedFrom; next != nil && next.loop == end.loop && next.position <= end.position && end.loop.instructions <= 2*maxWindowInstructions {
			windows = append(windows, wrapped(end, next))
		}
		previous = i
	}
	return windows
}

func (win *window) loop() *loop { return win.start.loop }

// wrapped returns the window from a read in one iteration to a read in the next.
func wrapped(start, end *event) window {
	l := start.loop
	inside := filter(l.events, func(e *event) bool { return e.position > start.position || e.position < end.position })
	return window{start, end, inside, l.instructions - (start.position - end.position)}
}

// isShort reports whether the window holds few instructions, and no call out of sight.
func (win *window) isShort() bool {
	return win.instructions <= maxWindowInstructions && !slices.ContainsFunc(win.inside, func(e *event) bool { return e.kind == unseenWork })
}

// isTight reports whether the window is short, and holds only a few accesses.
func (w *walker) isTight(win *window) bool {
	accesses := 0
	for _, e := range win.inside {
		if e.kind == flush || e.isDataAccess() {
			if accesses++; e.loop != win.loop() && !w.isTinyWalk(e, win.loop()) {
				return false
			}
		}
	}
	return accesses <= maxWindowAccesses && win.isShort()
}

// isTinyWalk reports whether an inner loop repeats a load on a few lines that lie apart.
func (w *walker) isTinyWalk(e *event, outer *loop) bool {
	s := w.spanOf(e.address)
	return e.kind == load && e.loop.parent == outer && 0 < e.loop.trips && e.loop.trips <= maxWindowLines+1 && s.sweep() == nil
}

func ofKind(kind eventKind, events []*event) []*event {
	return filter(events, func(e *event) bool { return e.kind == kind })
}

func filter(events []*event, keep func(*event) bool) (kept []*event) {
	for _, e := range events {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}
