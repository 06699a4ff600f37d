package probe

import (
	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// Past these sizes an interval times work, not a probe: they are four passes over the largest
// eviction set, and ten instructions for each access.
const (
	maxIntervalInstructions = 20_000
	maxIntervalUses         = 4 * technique.MaxPrimedSetSize
)

// An interval is what a thread does between two timer reads.
//
// The trace does not say which readings are subtracted, so the gap from one probe to the next is an
// interval too. What gives it away is that it crosses into another iteration of a loop.
type interval struct {
	isOpen bool // and small enough so far
	timer  Timer
	node   *profile.Node // of the first read
	start  uint64

	crosses    bool
	lastHeader *profile.Node
	// isChained means that the loop reads its timer once, so each reading both ends and begins a probe.
	isChained, mayBeChained bool
	followsWork             bool // the interval before it timed something large
	isFenced                bool

	// The body is what is left without the timer's own functions: from when the call stack is first
	// at its lowest, the floor, until it last is.
	floor              int
	body               []timedUse
	bodyLen            int
	bodyStart, bodyEnd uint64

	reloads      []flushedUse
	flushes      []flushedUse // of clean lines
	hasWriteBack bool         // a flush of a line that was dirty, or new

	// Set on closing.
	loop *profile.Node
	span uint64
}

type timedUse struct {
	Use
	miss uint64 // its serial number in its set, or 0 for a hit
}

func (v *interval) open(t *Thread, timer Timer, now uint64) {
	*v = interval{
		isOpen:       true,
		timer:        timer,
		node:         t.node,
		start:        now,
		mayBeChained: v.isOpen && (v.crosses || v.node != t.node),
		followsWork:  v.timedWork(),
		floor:        t.depth,
		body:         v.body[:0],
		bodyStart:    now,
		bodyEnd:      t.blockEnd,
		reloads:      v.reloads[:0],
		flushes:      v.flushes[:0],
	}
}

// timedWork reports whether the interval grew too large within one iteration.
func (v *interval) timedWork() bool { return v.node != nil && !v.isOpen && !v.crosses }

func (v *interval) noteHeader(loop *profile.Node) {
	if v.node != nil && !v.crosses && loop != v.lastHeader {
		v.lastHeader = loop
		v.crosses = v.node.IsWithin(loop)
	}
}

func (v *interval) step(t *Thread) {
	if t.blockStart-v.start > maxIntervalInstructions {
		v.isOpen = false
	}
	if t.depth < v.floor {
		v.floor = t.depth
		v.body = v.body[:0]
		v.bodyStart = t.blockStart
	}
	if t.depth == v.floor {
		v.bodyLen = len(v.body)
		v.bodyEnd = t.blockEnd
	}
}

func (v *interval) add(t *Thread, use timedUse) {
	v.body = append(v.body, use)
	if t.depth == v.floor {
		v.bodyLen = len(v.body)
	}
	v.isOpen = len(v.body) < maxIntervalUses
}

func (v *interval) close(t *Thread, now uint64) {
	v.body = v.body[:v.bodyLen]
	v.bodyEnd = min(v.bodyEnd, now)
	v.isChained = v.crosses && v.mayBeChained && v.node == t.node
	v.loop = profile.CommonLoop(v.node, t.node)
	v.span = now - v.start
}

func (v *interval) bodyInstructions() uint64 { return v.bodyEnd - v.bodyStart }

// isGap reports whether a closed interval only leads from one probe to the next.
func (v *interval) isGap() bool { return v.crosses && !v.isChained }

// isTight reports whether a closed interval holds next to nothing.
func (v *interval) isTight() bool {
	return len(v.body) <= technique.MaxTracedAccesses && v.bodyInstructions() <= technique.MaxTracedInstructions
}
