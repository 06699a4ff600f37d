package probe

import (
	"cmp"
	"slices"

	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// A setWalk is the part of an interval that falls in crowded sets.
type setWalk struct {
	addrs        []uint64 // one in each line
	sets, uses   int
	otherLines   int
	words        uint8 // a bit for each word that several of the lines use
	hash, stride uint64
}

// judgeSetWalk reports whether an interval does little but go over lines that collide.
func (t *Thread) judgeSetWalk(v *interval) bool {
	if !crowdsASet(v.body) {
		return false
	}
	walk := collidingLines(v.body)
	if lean := walk.withoutStrays(v.body); lean.isProbe(v) {
		walk = lean
	} else if !walk.isProbe(v) {
		return false
	}

	t.watchUntil = t.blockEnd + watchedAfterProbe
	tally := t.tallyAs(timedSet, v.loop, walk.hash, walk.addrs[0], v.span)
	tally.noteWindow(t, v)
	tally.words |= walk.words
	serial := t.space.firstLevel.sets[setOf(walk.addrs[0])].serial
	if technique.PrimedMissesShare.IsReached(serial-tally.serial, uint64(walk.setSize())) {
		tally.primed++
	}
	tally.serial = serial
	if tally.count == studyAfter { // most walks never recur, and need no names
		tally.sets = walk.sets
		tally.setSize = walk.setSize()
		tally.stride = walk.stride
		for _, addr := range walk.addrs[1:] {
			tally.spots = append(tally.spots, t.space.Layout.Spot(addr))
		}
	}
	t.consider(timedSet, v.loop, tally)
	return true
}

// crowdsASet spares most intervals the sorting of their addresses.
func crowdsASet(body []timedUse) bool {
	var uses [setCount]int
	for _, use := range body {
		uses[setOf(use.Addr)]++
	}
	return slices.Max(uses[:]) >= max(technique.MinWays, technique.MinCrowdedShare.Of(len(body)))
}

func (w *setWalk) setSize() int { return len(w.addrs) / w.sets }

func (w *setWalk) isProbe(v *interval) bool { return w.hasSizeOfEvictionSets() && w.isAllOf(v) }

// withoutStrays returns the walk as it would be had they fallen in other sets.
func (w *setWalk) withoutStrays(body []timedUse) setWalk {
	if w.sets > technique.MaxSetsAtOnce {
		return *w
	}
	var bySet [setCount][]uint64
	for _, addr := range w.addrs {
		bySet[setOf(addr)] = append(bySet[setOf(addr)], addr)
	}
	strays := len(w.addrs)
	for set, addrs := range &bySet {
		bySet[set] = withoutStrays(addrs)
		strays -= len(bySet[set])
	}
	if strays == 0 {
		return *w
	}
	isStray := func(use timedUse) bool {
		members := bySet[setOf(use.Addr)]
		_, isMember := slices.BinarySearchFunc(members, lineOf(use.Addr), compareWithLine)
		return len(members) > 0 && !isMember
	}
	lean := collidingLines(slices.DeleteFunc(slices.Clone(body), isStray))
	lean.otherLines += strays
	return lean
}

func (w *setWalk) hasSizeOfEvictionSets() bool {
	if w.sets == 0 || w.sets > technique.MaxSetsAtOnce || w.setSize() > technique.MaxPrimedSetSize {
		return false
	}
	return w.setSize() >= technique.MinSetSize || w.stride >= technique.MinOuterStride
}

// isAllOf reports whether an interval holds little else than the walk.
func (w *setWalk) isAllOf(v *interval) bool {
	return w.uses <= technique.MaxPasses*len(w.addrs) &&
		w.otherLines <= technique.MaxOtherLinesShare.Of(len(w.addrs))+technique.MaxTimedLines &&
		v.bodyInstructions() <= technique.MaxInstructionsPerAccess*uint64(w.uses)
}

func collidingLines(body []timedUse) (walk setWalk) {
	addrs := make([]uint64, len(body))
	for i, use := range body {
		addrs[i] = use.Addr
	}
	slices.Sort(addrs)
	addrs = slices.CompactFunc(addrs, isSameLine)

	var lines [setCount]int
	var origin [setCount]uint64 // a line of each crowded set, from which its distances count
	for _, addr := range addrs {
		lines[setOf(addr)]++
		if lines[setOf(addr)] == technique.MinWays {
			walk.sets++
			origin[setOf(addr)] = lineOf(addr)
		}
	}
	var distances uint64
	for _, addr := range addrs {
		if lines[setOf(addr)] < technique.MinWays {
			walk.otherLines++
			continue
		}
		const fnvPrime = 1099511628211
		walk.addrs = append(walk.addrs, addr)
		walk.hash = (walk.hash ^ lineOf(addr)) * fnvPrime
		distances |= lineOf(addr) - origin[setOf(addr)]
	}
	words := make([]uint8, len(walk.addrs))
	for _, use := range body {
		if lines[setOf(use.Addr)] >= technique.MinWays {
			walk.uses++
			i, _ := slices.BinarySearchFunc(walk.addrs, lineOf(use.Addr), compareWithLine)
			words[i] |= wordOf(use.Addr)
		}
	}
	walk.words = commonWords(words)
	walk.stride = strideOf(distances)
	return walk
}

func compareWithLine(addr, line uint64) int { return cmp.Compare(lineOf(addr), line) }

// commonWords returns those that more than one line uses. A table of pointers to the set may lie in it.
func commonWords(byLine []uint8) (common uint8) {
	var seen uint8
	for _, words := range byLine {
		common |= seen & words
		seen |= words
	}
	return common
}

// strideOf returns in bytes the largest power of two that divides some distances in lines, given
// their bitwise or.
func strideOf(distances uint64) uint64 {
	lowestBit := distances & -distances
	return lowestBit * cache.LineSize
}

func wordOf(addr uint64) uint8 {
	const wordSize = 8
	return 1 << (addr % cache.LineSize / wordSize)
}
