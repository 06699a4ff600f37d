package shape

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/binary/abi"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// isCalibration reports whether a loop times one line only to learn how long that takes: it makes
// statistics of the times, or the same line is timed a second way, for the hit beside the miss.
func (w *walker) isCalibration(code *timedCode, watched *event) bool {
	if watched.address.varies()&code.loop().itself() != 0 {
		return false
	}
	times := w.fateOf(code.end)
	makesStatistics := times.isSummed || times.isRanked || times.givesAddress
	switch {
	case times.isTestedInLoop:
		return makesStatistics && w.ownerOf(watched) == abi.Private // the test drops outliers
	case makesStatistics:
		return true
	}
	return times.isKept && slices.ContainsFunc(w.repeatedTimings(), func(other timedCode) bool {
		timesSameLine := slices.ContainsFunc(other.inside, func(e *event) bool { return e.kind == watched.kind && e.address == watched.address })
		return other.end != code.end && timesSameLine && w.isFlushedBefore(&other) != w.isFlushedBefore(code)
	})
}

// isFlushedBefore reports whether the loop of some timed code flushes on the way to it.
func (w *walker) isFlushedBefore(code *timedCode) bool {
	_, before := w.sinceLastTimer(code.start)
	return slices.ContainsFunc(before, func(e *event) bool { return e.kind == flush && code.loop().encloses(e.loop) })
}

// doubtLoneCalibration gives an innocent reading to shapes of which all only calibrate.
func doubtLoneCalibration(shapes []*Shape) []*Shape {
	if slices.ContainsFunc(shapes, func(s *Shape) bool { return !s.IsCalibration }) {
		return shapes
	}
	doubted := make([]*Shape, len(shapes))
	for i, s := range shapes {
		twin := *s
		twin.InnocentReading = cmp.Or(s.InnocentReading, technique.MayBeBenchmark)
		doubted[i] = &twin
	}
	return doubted
}
