package probe

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/profile"
	"github.com/pinspot/pinspot/locate/internal/technique"
)

// judgeEvictions looks in a closed interval for the techniques that need no flush.
func (t *Thread) judgeEvictions(v *interval) {
	// A loop that merely watches the clock is chained too, but needs no fence.
	isPolling := v.isChained && !v.isFenced
	if isPolling && len(v.body) <= technique.MaxTracedAccesses {
		for _, use := range v.body {
			t.space.firstLevel.notePoll(use.Addr)
		}
	}
	usesFlushes := len(v.reloads)+len(v.flushes) > 0
	if len(v.body) == 0 || v.isGap() || isPolling || usesFlushes {
		return
	}
	isSetWalk := t.judgeSetWalk(v)
	if !isSetWalk {
		t.judgeLoneReads(v)
	}
}

// settleProvisional takes back what the last interval counted, if it lay between two stretches of timed work.
func (t *Thread) settleProvisional(wasGap bool) {
	if wasGap {
		for _, tally := range t.provisional {
			tally.evicted--
		}
	}
	t.provisional = t.provisional[:0]
}

// judgeLoneReads takes an interval that reads only a few lines.
func (t *Thread) judgeLoneReads(v *interval) {
	beginsWait := innermostLoop(t.node) != v.loop && v.loop.IsLoop()
	if !v.isTight() || beginsWait {
		return
	}
	var room [technique.MaxTracedAccesses]timedUse
	reads := appendPureReads(room[:0], v.body)
	if len(reads) == 0 || len(reads) > technique.MaxTimedLines {
		return
	}
	t.watchUntil = t.blockEnd + watchedAfterProbe
	if !v.crosses { // a spin-wait has no rhythm
		t.loneReads++
	}
	for _, read := range reads {
		t.tallyLoneRead(v, read)
	}
	t.lastTimed = t.lastTimed[:0]
	for _, read := range reads {
		t.lastTimed = append(t.lastTimed, read.Addr)
	}
}

// appendPureReads appends the first use of each line that the body does not write.
func appendPureReads(reads, body []timedUse) []timedUse {
	for _, use := range body {
		sharesLine := func(other timedUse) bool { return isSameLine(other.Addr, use.Addr) }
		isWritten := slices.ContainsFunc(body, func(other timedUse) bool { return other.Writes && sharesLine(other) })
		if !isWritten && !slices.ContainsFunc(reads, sharesLine) {
			reads = append(reads, use)
		}
	}
	return reads
}

func (t *Thread) tallyLoneRead(v *interval, read timedUse) {
	tally := t.tallyTimed(timedRead, v, read.Addr)
	tally.noteRhythm(t.loneReads)
	evicted := t.space.firstLevel.readTimed(read)
	tally.noteEviction(evicted)
	if evicted.isDeliberate(v.isFenced) {
		tally.evicted++
		if v.followsWork {
			t.provisional = append(t.provisional, tally)
		}
	}
	collides := func(addr uint64) bool { return setOf(addr) == setOf(read.Addr) && !isSameLine(addr, read.Addr) }
	if slices.ContainsFunc(t.lastTimed, collides) {
		tally.afterCollider++
	}
	t.consider(timedRead, v.loop, tally)
}

// innermostLoop returns the innermost loop around a node, or without one its function.
func innermostLoop(node *profile.Node) *profile.Node { return profile.CommonLoop(node, node) }
