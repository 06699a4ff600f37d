package probe

import (
	"slices"

	"github.com/pinspot/pinspot/locate/internal/technique"
)

// Lines that collide in any level of any x86-64 cache lie a multiple of a page apart, and so collide
// in the first. One small model of that level therefore sees eviction at every level.
const (
	setCount = 64
	ways     = 8
	// history is how many misses each set remembers: more than the largest eviction set causes.
	history = 64

	// nearby is how far apart two uses of a line can be and still only fetch it, as a link to the
	// next node and one to the last do.
	nearby = 24
)

// firstLevel remembers which lines have lately pushed others out.
type firstLevel struct {
	sets  [setCount]set
	timed bounded[uint64, timedLine]
}

type set struct {
	held   [ways]heldLine // the most recent first
	misses [history]miss  // by serial number
	serial uint64         // of the latest miss
}

type heldLine struct {
	addr, serial uint64
	uses         int // since it was fetched or timed
}

type miss struct {
	addr    uint64
	isUsed  bool // the program went on to use other parts of the line
	isTimed bool
}

// A timedLine is one that a small interval has read.
type timedLine struct {
	reads                   uint64
	serial, neighbourSerial uint64   // of its set and of the next, at the latest read
	evictors                []uint64 // before the latest read
	wasPolled               bool     // since then, by a loop that waits
}

func newFirstLevel() *firstLevel {
	return &firstLevel{timed: newBounded[uint64](func(l *timedLine) uint64 { return l.reads })}
}

func setOf(addr uint64) uint64 { return lineOf(addr) % setCount }

func areApart(a, b uint64) bool { return max(a, b)-min(a, b) >= nearby }

// touch uses an address, and returns the serial number of its miss, or 0.
func (c *firstLevel) touch(addr uint64) uint64 {
	s := &c.sets[setOf(addr)]
	for way, held := range &s.held {
		if !isSameLine(held.addr, addr) {
			continue
		}
		if areApart(held.addr, addr) && s.serial-held.serial < history {
			s.misses[held.serial%history].isUsed = true
		}
		copy(s.held[1:], s.held[:way])
		held.uses++
		s.held[0] = held
		return 0
	}
	s.serial++
	s.misses[s.serial%history] = miss{addr: addr}
	copy(s.held[1:], s.held[:])
	s.held[0] = heldLine{addr, s.serial, 1}
	return s.serial
}

// An eviction is what pushed a line out between two timed reads of it.
type eviction struct {
	fetched int    // untimed lines that took its place, and that the program had no further use for
	setSize int    // those of them that are no strays
	stride  uint64 // the largest power of two that divides the distances of those
	// The addresses that took its place the time before too, which other work seldom does: all of
	// them, and those among the fetched.
	repeated, refetched int
	isAimed             bool // the next set was left alone
	wasPrimed           bool // the line itself was also used untimed
}

// isDeliberate reports whether the same lines evicted as the time before, and were fetched for nothing
// else. Work that makes full use of its lines evicts too, so that counts only before a fenced read.
func (e eviction) isDeliberate(isFenced bool) bool {
	return e.refetched >= ways || isFenced && e.repeated >= ways
}

// notePoll notes a read by a loop that watches the clock.
func (c *firstLevel) notePoll(addr uint64) {
	if l := c.timed.entries[lineOf(addr)]; l != nil {
		l.wasPolled = true
	}
}

// readTimed notes a timed read, and returns what has evicted its line since the one before.
func (c *firstLevel) readTimed(use timedUse) (found eviction) {
	s := &c.sets[setOf(use.Addr)]
	neighbour := &c.sets[(setOf(use.Addr)+1)%setCount]
	if use.miss != 0 {
		s.misses[use.miss%history].isTimed = true
	}
	l, isNew := c.timed.at(lineOf(use.Addr))
	missed := s.serial - l.serial
	if !isNew && !l.wasPolled && missed > ways {
		found = c.evictionOf(use.Addr, l, min(missed, history))
		found.isAimed = !technique.NeighbourMissesShare.IsReached(neighbour.serial-l.neighbourSerial, missed)
	}
	for way := range s.held {
		held := &s.held[way]
		if isSameLine(held.addr, use.Addr) {
			found.wasPrimed = found.wasPrimed || held.uses > 1
			held.uses = 0
		}
	}
	l.reads++
	l.serial = s.serial
	l.neighbourSerial = neighbour.serial
	l.wasPolled = false
	return found
}

// evictionOf looks at the recent misses of a line's set, and keeps its evictors for the next time.
func (c *firstLevel) evictionOf(addr uint64, l *timedLine, recent uint64) (found eviction) {
	s := &c.sets[setOf(addr)]
	evictors := make([]miss, 0, history)
	wasFetched := false
	for age := range recent {
		m := s.misses[(s.serial-age)%history]
		if isSameLine(m.addr, addr) {
			wasFetched = true
			found.wasPrimed = found.wasPrimed || !m.isTimed
		}
		if !m.isTimed && c.timed.entries[lineOf(m.addr)] == nil {
			evictors = withEvictor(evictors, m)
		}
	}
	if wasFetched {
		found.count(evictors, l.evictors)
	}
	l.evictors = l.evictors[:0]
	for _, m := range evictors {
		l.evictors = append(l.evictors, m.addr)
	}
	return found
}

// withEvictor adds a miss to those of distinct lines.
func withEvictor(evictors []miss, m miss) []miss {
	i := slices.IndexFunc(evictors, func(known miss) bool { return isSameLine(known.addr, m.addr) })
	if i < 0 {
		return append(evictors, m)
	}
	evictors[i].isUsed = evictors[i].isUsed || m.isUsed || areApart(evictors[i].addr, m.addr)
	return evictors
}

func (e *eviction) count(evictors []miss, previous []uint64) {
	fetched := make([]uint64, 0, history)
	for _, m := range evictors {
		isRepeated := slices.Contains(previous, m.addr)
		if isRepeated {
			e.repeated++
		}
		if m.isUsed {
			continue
		}
		fetched = append(fetched, m.addr)
		if isRepeated {
			e.refetched++
		}
	}
	e.fetched = len(fetched)
	slices.Sort(fetched)
	set := withoutStrays(fetched)
	var distances uint64
	for _, addr := range set {
		distances |= lineOf(addr) - lineOf(set[0])
	}
	e.setSize = len(set)
	e.stride = strideOf(distances)
}
