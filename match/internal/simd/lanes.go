package simd

const (
	// Lanes is the number of walks that WalkLanes interleaves.
	Lanes = 16
	// LaneLen is the best length for a lane. With a power of two, all lanes would contend for one
	// set of the cache.
	LaneLen = 1024 + 16

	// cachedCells is about what a second-level cache holds.
	cachedCells = 1 << 18
)

// WalkLanes runs a DFA over each of the first Lanes pieces of laneLen bytes of text, from state 0,
// and stores the state after text[i] in states[i]. The state after s is cells[s+columns[b]], and the
// caller vouches that this index, which wraps around at 32 bits, is always valid.
func WalkLanes(cells []uint32, columns *[256]uint32, text []byte, laneLen int, states []uint32) {
	text, states = text[:Lanes*laneLen], states[:Lanes*laneLen]
	for at := 0; at < len(text); at += laneLen {
		states[at] = cells[columns[text[at]]]
	}
	if laneLen == 1 {
		return
	}
	walk := active.walkLanes
	if len(cells) > cachedCells {
		walk = active.walkLanesAhead
	}
	walk(cells, columns, text, laneLen, states)
}

func walkLanes(cells []uint32, columns *[256]uint32, text []byte, laneLen int, states []uint32) {
	for i := 1; i < laneLen; i++ {
		for at := i; at < len(text); at += laneLen {
			states[at] = cells[states[at-1]+columns[text[at]]]
		}
	}
}

// MarkBit marks the values in which a bit is set. They must have a capacity of Slack more.
func (b *Bitmap) MarkBit(values []uint32, bit int) {
	need(values, len(values)+Slack)
	if b.start(len(values)) {
		active.markBit(values, 31-bit, b.n, b.words[:])
	}
}

func markBit(values []uint32, shift, n int, bitmap []uint64) {
	markEach(n, bitmap, func(i int) bool { return int32(values[i]<<shift) < 0 })
}
