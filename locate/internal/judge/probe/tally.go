package probe

import (
	"github.com/pinspot/pinspot/locate/internal/process/layout"
	"github.com/pinspot/pinspot/locate/internal/profile"
)

// An act is something that a loop does to a line, or to a set of lines.
type act uint8

const (
	timedReload act = iota // of a line that was flushed
	timedFlush
	hammered
	idleFlush // of a line that nothing has used since the last
	timedRead // of a line that was not flushed
	timedSet
)

type tallyKey struct {
	group
	space   int
	subject uint64 // a line, or the hash of a set
}

// A tally counts one act.
type tally struct {
	count uint64
	span  uint64        // summed
	spots []layout.Spot // one for each line
	timer Timer
	words uint8 // a bit for each word of a line that was used

	isShared bool // its first line is memory that other processes can map
	flushed  *flushedLine
	watched  []*watchedLine // once it is a candidate

	lastWindow uint64
	// How many had a fence. For a flushed line, how many came after a wait, and after an untimed use.
	fenced, waited, touched uint64

	// For timedRead, how many came after: an eviction aimed at the line's set; any eviction that
	// looks deliberate; the same period as the last; a timed read of another line of the set.
	aimedAt, evicted, onBeat, afterCollider uint64
	lastRead, period                        uint64

	primed uint64 // how many came after an untimed use of the same lines
	serial uint64 // for timedSet, of the set's last miss

	// Of the eviction sets.
	sets, setSize int
	stride        uint64
}

func (t *Thread) tallyAs(a act, loop *profile.Node, subject, addr, span uint64) *tally {
	counted, isNew := t.space.detector.tallies.at(tallyKey{group{a, loop}, t.space.id, subject})
	if isNew {
		counted.spots = []layout.Spot{t.space.Layout.Spot(addr)}
		counted.isShared = t.space.Layout.IsShared(addr)
	}
	counted.count++
	counted.span += span
	counted.words |= wordOf(addr)
	return counted
}

func (t *Thread) tally(a act, loop *profile.Node, addr, span uint64) *tally {
	return t.tallyAs(a, loop, lineOf(addr), addr, span)
}

func (t *Thread) tallyTimed(a act, v *interval, addr uint64) *tally {
	counted := t.tally(a, v.loop, addr, v.span)
	counted.noteWindow(t, v)
	return counted
}

func (t *tally) noteWindow(thread *Thread, v *interval) {
	t.timer = v.timer
	t.lastWindow = thread.timerReads - 1
	if v.isFenced {
		t.fenced++
	}
}

func (t *tally) firstAddr() uint64 { return t.spots[0].Addr }

// noteRhythm takes the number of lone reads that the thread has timed.
func (t *tally) noteRhythm(reads uint64) {
	period := reads - t.lastRead
	if period == t.period {
		t.onBeat++
	}
	t.lastRead = reads
	t.period = period
}

func (t *tally) noteEviction(e eviction) {
	if e.wasPrimed {
		t.primed++
	}
	if e.fetched >= ways && e.isAimed {
		t.aimedAt++
		t.setSize = e.setSize
		t.stride = e.stride
	}
}
