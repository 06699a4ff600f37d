package probe

import "github.com/pinspot/pinspot/locate/internal/profile"

// Past these sizes a window times work, not a probe.
const (
	maxWindowInstructions = 20_000
	maxWindowUses         = 2048
)

// A window is what a thread does between two timer reads.
//
// The trace does not say which readings are subtracted, so the gap from one probe to the next is a
// window too. What gives it away is that it crosses into another iteration of a loop.
type window struct {
	isOpen bool // and small enough so far
	timer  Timer
	node   *profile.Node // of the first read
	start  uint64

	crosses    bool
	lastHeader *profile.Node
	// isChained means that the loop reads its timer once, so each reading both ends and begins a probe.
	isChained, mayBeChained bool
	followsWork             bool // the window before it timed something large
	isFenced                bool

	// The body is what is left without the timer's own functions: from when the call stack is first
	// at its lowest, the floor, until it last is.
	floor              int
	body               []timedUse
	bodyLen            int
	bodyStart, bodyEnd uint64

	reloads       []flushedUse
	flushes       []flushedUse
	flushesUnseen bool // a line that was dirty, or new

	// Set on closing.
	loop *profile.Node
	span uint64
}

type timedUse struct {
	Use
	miss uint64 // its serial number in its set, or 0 for a hit
}

func (w *window) open(t *Thread, timer Timer, now uint64) {
	*w = window{
		isOpen: true, timer: timer, node: t.node, start: now,
		mayBeChained: w.isOpen && (w.crosses || w.node != t.node), followsWork: w.timedWork(),
		floor: t.depth, bodyStart: now, bodyEnd: t.blockEnd,
		body: w.body[:0], reloads: w.reloads[:0], flushes: w.flushes[:0],
	}
}

// timedWork reports whether the window grew too large within one iteration.
func (w *window) timedWork() bool { return w.node != nil && !w.isOpen && !w.crosses }

func (w *window) noteHeader(loop *profile.Node) {
	if w.node != nil && !w.crosses && loop != w.lastHeader {
		w.lastHeader, w.crosses = loop, w.node.IsWithin(loop)
	}
}

func (w *window) step(t *Thread) {
	if t.blockStart-w.start > maxWindowInstructions {
		w.isOpen = false
	}
	if t.depth < w.floor {
		w.floor, w.body, w.bodyStart = t.depth, w.body[:0], t.blockStart
	}
	if t.depth == w.floor {
		w.bodyLen, w.bodyEnd = len(w.body), t.blockEnd
	}
}

func (w *window) add(t *Thread, use timedUse) {
	w.body = append(w.body, use)
	if t.depth == w.floor {
		w.bodyLen = len(w.body)
	}
	w.isOpen = len(w.body) < maxWindowUses
}

func (w *window) close(t *Thread, now uint64) {
	w.body, w.bodyEnd = w.body[:w.bodyLen], min(w.bodyEnd, now)
	w.isChained = w.crosses && w.mayBeChained && w.node == t.node
	w.loop, w.span = profile.CommonLoop(w.node, t.node), now-w.start
}

func (w *window) bodyInstructions() uint64 { return w.bodyEnd - w.bodyStart }
