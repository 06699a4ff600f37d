package probe

import (
	"math/bits"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
)

// rules pick, from what one loop did again and again, the part that is a technique.
var rules = []struct {
	act    act
	kind   technique.Kind
	choose func([]*tally) []*tally
}{
	{timedReload, technique.FlushReload, each((*tally).isReloadedOften)},
	{timedFlush, technique.FlushFlush, each((*tally).isAmongCleanLines)},
	{hammered, technique.Hammer, each((*tally).isHammeredOften)},
	{timedRead, technique.EvictReload, each((*tally).isEvictedOnPurpose)},
	{timedRead, technique.PrimeProbe, setsTimedByLine},
	{timedSet, technique.PrimeProbe, each((*tally).isEvictionSet)},
	{timedRead, technique.TimedLoad, each((*tally).isOnlyTimed)},
	{idleFlush, technique.FlushOnly, each((*tally).isOnlyFlushed)},
}

func each(test func(*tally) bool) func([]*tally) []*tally {
	return func(tallies []*tally) []*tally { return keep(tallies, test) }
}

func keep(tallies []*tally, test func(*tally) bool) []*tally {
	return slices.DeleteFunc(slices.Clone(tallies), func(t *tally) bool { return !test(t) })
}

func (t *tally) isReloadedOften() bool {
	return t.count >= technique.MinRepeats || technique.MinReloadedShare.IsReached(t.count, t.flushed.cleanFlushes)
}

func (t *tally) isAmongCleanLines() bool {
	return !technique.WriteBackShare.IsReached(t.flushed.writeBacks, t.flushed.neighbours)
}

func (t *tally) isHammeredOften() bool {
	return technique.MinHammeredShare.IsReached(t.count, t.flushed.cleanFlushes)
}

func (t *tally) isOnlyFlushed() bool {
	return !t.flushed.wasUsed && technique.UsualShare.IsReached(t.count, t.flushed.cleanFlushes)
}

func (t *tally) isOnlyTimed() bool { return t.isShared && t.isSparse() && !t.isEvictedOnPurpose() }

func (t *tally) isSparse() bool { return bits.OnesCount8(t.words) <= technique.MaxWordsUsed }

func (t *tally) isEvictedOnPurpose() bool {
	isRoutine := technique.MinEvictedShare.IsReached(t.evicted, t.count) && technique.MinOnBeatShare.IsReached(t.onBeat, t.count)
	return t.isSparse() && (t.isAimedAt() || isRoutine)
}

func (t *tally) isAimedAt() bool { return technique.MinAimedShare.IsReached(t.aimedAt, t.count) }

func (t *tally) isEvictionSet() bool {
	isPrimed := technique.PrimedWalksShare.IsExceeded(t.primed, t.count)
	return t.isSparse() && (t.setSize <= technique.MaxSetSize || isPrimed)
}

// setsTimedByLine picks the lines of eviction sets that are timed one by one, and joins those of each set.
func setsTimedByLine(tallies []*tally) (chosen []*tally) {
	var bySet [setCount][]*tally
	for _, t := range keep(tallies, (*tally).isSparse) {
		set := setOf(t.firstAddr())
		bySet[set] = append(bySet[set], t)
	}
	for _, lines := range bySet {
		if technique.MinSetSize <= len(lines) && len(lines) <= technique.MaxSetSize && areTimedAsASet(lines) {
			chosen = append(chosen, joinSet(lines))
		}
	}
	return chosen
}

// areTimedAsASet reports whether colliding lines are timed set by set, or in any steady order after a priming.
func areTimedAsASet(lines []*tally) bool {
	var reads, inTurn, primed uint64
	for _, t := range lines {
		reads += t.count
		inTurn += t.afterCollider
		primed += min(t.primed, t.onBeat)
	}
	return technique.MinInTurnShare.IsReached(inTurn, reads) || technique.MinPrimedReadsShare.IsReached(primed, reads)
}

func joinSet(lines []*tally) *tally {
	set := *lines[0]
	set.spots = slices.Clone(set.spots)
	set.watched = slices.Clone(set.watched)
	var distances uint64
	for _, t := range lines[1:] {
		set.fenced += t.fenced
		set.watched = append(set.watched, t.watched...)
		set.count += t.count
		set.span += t.span
		set.spots = append(set.spots, t.spots...)
		distances |= lineOf(t.firstAddr()) - lineOf(set.firstAddr())
	}
	set.sets = 1
	set.setSize = len(lines)
	set.stride = strideOf(distances)
	return &set
}
