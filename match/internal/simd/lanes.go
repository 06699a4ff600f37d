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
	table, bytes, after := uncheck(cells), uncheck(text), uncheck(states)
	move := func(at int) { *after.at(at) = *table.at(int(*after.at(at - 1) + columns[*bytes.at(at)])) }
	for i := 1; i < laneLen; i++ {
		for at := i; at < len(text); at += 4 * laneLen {
			move(at)
			move(at + laneLen)
			move(at + 2*laneLen)
			move(at + 3*laneLen)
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
	words, down := uncheck(values), uint(31-shift)%32
	pair := func(at int) uint64 {
		both := uint64(*words.at(at)) | uint64(*words.at(at + 1))<<32
		return both >> down & inBothHalves(1)
	}
	var marks uint64
	for at := (n - 1) &^ 7; at >= 0; at -= 8 {
		// The even values are marked in the low half, and the odd ones in the high half.
		halves := pair(at) + 4*(pair(at+2)+4*(pair(at+4)+4*pair(at+6)))
		marks = marks<<8 | uint64(byte(halves|halves>>31))
		bitmap[uint(at)/64] = marks
	}
}
