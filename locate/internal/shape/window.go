package shape

import "slices"

// A probe times next to nothing. The limits leave room for what unoptimised code adds.
const (
	maxWindowInstructions = 250
	maxWindowAccesses     = 8
	maxWindowLines        = 4
)

// A window is what happens between two timer reads in one iteration of a loop.
type window struct {
	start, end *event
	inside     []*event
}

func (w *walker) windows() (windows []window) {
	previous := -1
	for i, end := range w.events {
		if end.kind != timerRead {
			continue
		}
		if previous >= 0 {
			start := w.events[previous]
			isBetweenIntervals := start.endsInterval && start.subtractedFrom == nil && end.subtractedFrom != nil && !end.endsInterval
			if start.loop == end.loop && start.loop.depth > 0 && !isBetweenIntervals {
				windows = append(windows, window{start, end, w.events[previous+1 : i]})
			}
		}
		previous = i
	}
	return windows
}

func (win *window) loop() *loop { return win.start.loop }

func (win *window) instructions() int { return win.end.position - win.start.position }

// isShort reports whether the window holds few instructions, and no call out of sight.
func (win *window) isShort() bool {
	return win.instructions() <= maxWindowInstructions && !slices.ContainsFunc(win.inside, func(e *event) bool { return e.kind == unseenWork })
}

// isTight reports whether the window is short, and holds a few accesses that no loop repeats.
func (win *window) isTight() bool {
	accesses := 0
	for _, e := range win.inside {
		if e.kind == flush || e.isDataAccess() {
			if accesses++; e.loop != win.loop() {
				return false
			}
		}
	}
	return accesses <= maxWindowAccesses && win.isShort()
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
