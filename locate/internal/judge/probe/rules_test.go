package probe

import (
	"testing"

	"github.com/pinspot/pinspot/locate/internal/process/layout"
)

// The shares of a line's timed reads, of which there are 100.
func TestSharesOfReadsAtTheirEdges(t *testing.T) {
	isEvicted := func(line tally) bool { return line.isEvictedOnPurpose() }
	isInASet := func(line tally) bool { return len(setsTimedByLine(collidingCopies(line))) == 1 }
	for _, edge := range []struct {
		limit         string
		holds         func(tally) bool
		found, passed tally
	}{
		{"MinAimedShare", isEvicted, tally{aimedAt: 40}, tally{aimedAt: 39}},
		{"MinEvictedShare", isEvicted, tally{evicted: 80, onBeat: 100}, tally{evicted: 79, onBeat: 100}},
		{"MinOnBeatShare", isEvicted, tally{evicted: 100, onBeat: 70}, tally{evicted: 100, onBeat: 69}},
		{"MaxWordsUsed", isEvicted, tally{aimedAt: 100, words: 0b111}, tally{aimedAt: 100, words: 0b1111}},
		{"MinInTurnShare", isInASet, tally{afterCollider: 50}, tally{afterCollider: 49}},
		{"MinPrimedReadsShare", isInASet, tally{primed: 70, onBeat: 100}, tally{primed: 69, onBeat: 100}},
		{"MinPrimedReadsShare, on the beat", isInASet, tally{primed: 100, onBeat: 70}, tally{primed: 100, onBeat: 69}},
	} {
		edge.found.count = 100
		edge.passed.count = 100
		if !edge.holds(edge.found) || edge.holds(edge.passed) {
			t.Errorf("%s: found is %v inside, and %v outside", edge.limit, edge.holds(edge.found), edge.holds(edge.passed))
		}
	}
}

func collidingCopies(line tally) (lines []*tally) {
	const page = 4096
	for i := range uint64(ways) {
		twin := line
		twin.spots = []layout.Spot{{Addr: i * page}}
		lines = append(lines, &twin)
	}
	return lines
}
