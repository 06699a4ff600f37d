package probe

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
)

// watchedForWrites is for how many instructions each thread is followed once another has timed a
// set, to see whether it writes there. A worker that counts does so at once.
const watchedForWrites = 20_000_000

// A watchedLine is one that a loop keeps probing.
type watchedLine struct {
	number uint64
	prober *Thread
	// writtenIn is the window of the prober's first write, or 0.
	writtenIn uint64
	// hasOtherWriter is of another thread, whose trace does not tell when it wrote.
	hasOtherWriter bool
}

// watch begins to note the uses of a tally's lines.
func (t *Thread) watch(a act, counted *tally) {
	s := t.space
	s.hasTimedWalk = s.hasTimedWalk || a == timedSet
	for _, spot := range counted.spots {
		line := s.watched[lineOf(spot.Addr)]
		if line == nil {
			line = &watchedLine{number: lineOf(spot.Addr), prober: t}
		}
		if len(s.watched) < maxEntries {
			s.watched[lineOf(spot.Addr)] = line
		}
		s.watchedSets |= 1 << setOf(spot.Addr)
		counted.watched = append(counted.watched, line)
	}
}

func (t *Thread) looksForWrites() bool {
	return t.space.hasTimedWalk && t.lookedForWrites < watchedForWrites
}

func (t *Thread) mayBeWatched(use Use) bool {
	return t.space.watchedSets>>setOf(use.Addr)&1 != 0 && (use.Writes || len(t.recording.open) > 0)
}

func (t *Thread) useWatched(use Use) {
	line := t.space.watched[lineOf(use.Addr)]
	if line == nil {
		return
	}
	t.keepRecording()
	switch {
	case !use.Writes:
	case line.prober != t:
		line.hasOtherWriter = true
	case line.writtenIn == 0 && !use.Incidental:
		line.writtenIn = t.timerReads
	}
}

// writtenLines returns the lines that the program wrote to while it timed them. To free them afterwards
// does not count.
func (t *tally) writtenLines() (numbers []uint64) {
	for _, line := range t.watched {
		if line.hasOtherWriter || line.writtenIn != 0 && line.writtenIn < t.lastWindow {
			numbers = append(numbers, line.number)
		}
	}
	return numbers
}

func areLive(tallies []*tally) bool {
	var lines, written uint64
	for _, t := range tallies {
		lines += uint64(len(t.watched))
		written += uint64(len(t.writtenLines()))
	}
	return written > 0 && technique.MinLiveShare.IsReached(written, lines)
}

// haveLiveLines reports whether most sets have one. Of many sets, a few hold some variable by chance.
func haveLiveLines(tallies []*tally, sinks map[uint64]bool) bool {
	isLive := func(line uint64) bool { return !sinks[line] }
	sets := keep(tallies, func(t *tally) bool { return slices.ContainsFunc(t.writtenLines(), isLive) })
	return technique.UsualShare.IsReached(uint64(len(sets)), uint64(len(tallies)))
}
