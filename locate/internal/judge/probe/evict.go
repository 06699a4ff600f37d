package probe

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/process/cache"
	"github.com/pinspot/pinspot/locate/internal/profile"
)

const (
	maxTimedLines = 4

	// An eviction set has about as many lines as a level has ways. A larger one, of lines that
	// collide only by chance beyond the first level, counts if it is primed as well as timed.
	minSetSize = 6
	// Some outer levels have only four ways. So few lines count only if they lie very far apart.
	minWalkSize, minOuterStride = 4, 32 << 10
	maxSetSize                  = 40
	maxPrimedSetSize            = 512
	maxSetsAtOnce               = 4
	// A probe goes over its set a few times at most, and computes nothing.
	maxPasses             = 8
	maxInstructionsPerUse = 60
)

// strideOf returns in bytes the largest power of two that divides some distances in lines, given
// their bitwise or.
func strideOf(distances uint64) uint64 { return distances & -distances * cache.LineSize }

func (t *Thread) judgeEvictions(w *window) {
	// A loop that merely watches the clock is chained too, but needs no fence.
	if w.isChained && !w.isFenced && len(w.body) <= maxProbeUses {
		for _, use := range w.body {
			t.space.sets.notePoll(use.Addr)
		}
	}
	if len(w.body) == 0 || w.crosses && (!w.isChained || !w.isFenced) || len(w.reloads)+len(w.flushes) > 0 {
		return
	}
	if !t.judgeSetWalk(w) {
		t.judgeLoneReads(w)
	}
}

// judgeDoubts takes back what the last window counted, if it lay between two stretches of timed work.
func (t *Thread) judgeDoubts(wasGap bool) {
	if wasGap {
		for _, doubted := range t.doubted {
			doubted.evicted--
		}
	}
	t.doubted = t.doubted[:0]
}

// judgeLoneReads takes a window that reads only a few lines.
func (t *Thread) judgeLoneReads(w *window) {
	beginsWait := profile.CommonLoop(t.node, t.node) != w.loop && w.loop.IsLoop()
	if len(w.body) > maxProbeUses || w.bodyInstructions() > maxProbeInstructions || beginsWait {
		return
	}
	reads := make([]timedUse, 0, maxProbeUses)
	for _, use := range w.body {
		isSameLine := func(other timedUse) bool { return lineOf(other.Addr) == lineOf(use.Addr) }
		isWritten := slices.ContainsFunc(w.body, func(other timedUse) bool { return other.Writes && isSameLine(other) })
		if !isWritten && !slices.ContainsFunc(reads, isSameLine) {
			reads = append(reads, use)
		}
	}
	if len(reads) == 0 || len(reads) > maxTimedLines {
		return
	}
	t.watchUntil = t.blockEnd + vigilance
	if !w.crosses { // a spin-wait has no rhythm
		t.loneReads++
	}
	for _, read := range reads {
		tally := t.tallyTimed(timedRead, w, read.Addr)
		tally.noteRhythm(t.loneReads)
		if tally.noteEviction(t.space.sets.readTimed(read), w.isFenced) && w.followsWork {
			t.doubted = append(t.doubted, tally)
		}
		if slices.ContainsFunc(t.lastTimed, func(addr uint64) bool { return setOf(addr) == setOf(read.Addr) && lineOf(addr) != lineOf(read.Addr) }) {
			tally.afterCollider++
		}
	}
	t.lastTimed = t.lastTimed[:0]
	for _, read := range reads {
		t.lastTimed = append(t.lastTimed, read.Addr)
	}
}

// judgeSetWalk reports whether a window does little but go over lines that collide.
func (t *Thread) judgeSetWalk(w *window) bool {
	var uses [setCount]int
	for _, use := range w.body {
		uses[setOf(use.Addr)]++
	}
	if slices.Max(uses[:]) < max(minWalkSize, len(w.body)/8) {
		return false
	}
	walk := collidingLines(w.body)
	size, walked := len(walk.addrs)/max(1, walk.sets), uint64(walk.uses)
	if walk.sets == 0 || walk.sets > maxSetsAtOnce || size > maxPrimedSetSize || size < minSetSize && walk.stride < minOuterStride ||
		walk.uses > maxPasses*len(walk.addrs) ||
		walk.otherLines > len(walk.addrs)/2+maxTimedLines || w.bodyInstructions() > maxInstructionsPerUse*walked {
		return false
	}

	t.watchUntil = t.blockEnd + vigilance
	tally := t.tallyAs(timedSet, w.loop, walk.hash, walk.addrs[0], w.span)
	tally.timer, tally.words = w.timer, tally.words|walk.words
	serial := t.space.sets.sets[setOf(walk.addrs[0])].serial
	if 4*(serial-tally.serial) >= 7*uint64(size) {
		tally.primed++ // nearly twice the misses that the timed walk causes
	}
	if tally.serial = serial; tally.count == minRecurrence {
		tally.sets, tally.setSize, tally.stride = walk.sets, size, walk.stride
		for _, addr := range walk.addrs[1:] {
			tally.spots = append(tally.spots, t.space.Layout.Spot(addr))
		}
	}
	return true
}

// A setWalk is the part of a window that falls in crowded sets.
type setWalk struct {
	addrs        []uint64 // one in each line
	sets, uses   int
	otherLines   int
	words        uint8 // a bit for each word of a line that is used
	hash, stride uint64
}

func collidingLines(body []timedUse) (walk setWalk) {
	addrs := make([]uint64, len(body))
	for i, use := range body {
		addrs[i] = use.Addr
	}
	slices.Sort(addrs)
	addrs = slices.CompactFunc(addrs, func(a, b uint64) bool { return lineOf(a) == lineOf(b) })

	var lines [setCount]int
	var first [setCount]uint64
	for _, addr := range addrs {
		if lines[setOf(addr)]++; lines[setOf(addr)] == minWalkSize {
			walk.sets, first[setOf(addr)] = walk.sets+1, lineOf(addr)
		}
	}
	var distances uint64
	for _, addr := range addrs {
		if lines[setOf(addr)] < minWalkSize {
			walk.otherLines++
			continue
		}
		const prime = 1099511628211
		walk.addrs, walk.hash = append(walk.addrs, addr), (walk.hash^lineOf(addr))*prime
		distances |= lineOf(addr) - first[setOf(addr)]
	}
	for _, use := range body {
		if lines[setOf(use.Addr)] >= minWalkSize {
			walk.uses, walk.words = walk.uses+1, walk.words|wordOf(use.Addr)
		}
	}
	walk.stride = strideOf(distances)
	return walk
}

func wordOf(addr uint64) uint8 { return 1 << (addr % cache.LineSize / 8) }
