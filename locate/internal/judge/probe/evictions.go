package probe

import (
	"cmp"
	"slices"
)

// Lines that collide in any level of any x86-64 cache lie a multiple of a page apart, and so collide
// in the first. One small model of that level therefore sees eviction at every level.
const (
	setCount = 64
	ways     = 8
	history  = 64

	// nearby is how far apart two uses of a line can be and still only fetch it, as a link to the
	// next node and one to the last do.
	nearby = 24
)

// evictions remembers which lines have lately pushed others out.
type evictions struct {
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

// A timedLine is one that a small window has read.
type timedLine struct {
	reads                   uint64
	serial, neighbourSerial uint64   // of its set and of the next, at the latest read
	evictors                []uint64 // before the latest read
	wasPolled               bool     // since then, by a loop that waits
}

func newEvictions() *evictions {
	return &evictions{timed: newBounded[uint64](func(l *timedLine) uint64 { return l.reads })}
}

func setOf(addr uint64) uint64 { return lineOf(addr) % setCount }

func areApart(a, b uint64) bool { return max(a, b)-min(a, b) >= nearby }

// touch uses an address, and returns the serial number of its miss, or 0.
func (e *evictions) touch(addr uint64) uint64 {
	s := &e.sets[setOf(addr)]
	for way, held := range &s.held {
		if lineOf(held.addr) != lineOf(addr) {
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
	stride  uint64 // the largest power of two that divides their distances
	// The addresses that took its place the time before too, which other work seldom does: all of
	// them, and those among the fetched.
	repeated, refetched int
	isAimed             bool // the next set was left alone
	wasPrimed           bool // the line itself was also used untimed
}

// notePoll notes a read by a loop that watches the clock.
func (e *evictions) notePoll(addr uint64) {
	if l := e.timed.entries[lineOf(addr)]; l != nil {
		l.wasPolled = true
	}
}

// readTimed notes a timed read, and returns what has evicted its line since the one before.
func (e *evictions) readTimed(use timedUse) (found eviction) {
	s, neighbour := &e.sets[setOf(use.Addr)], &e.sets[(setOf(use.Addr)+1)%setCount]
	if use.miss != 0 {
		s.misses[use.miss%history].isTimed = true
	}
	l, isNew := e.timed.at(lineOf(use.Addr))
	if missed := s.serial - l.serial; !isNew && !l.wasPolled && missed > ways {
		found = e.evictionOf(use.Addr, l, min(missed, history))
		found.isAimed = 2*(neighbour.serial-l.neighbourSerial) < missed
	}
	for way := range s.held {
		if held := &s.held[way]; lineOf(held.addr) == lineOf(use.Addr) {
			found.wasPrimed, held.uses = found.wasPrimed || held.uses > 1, 0
		}
	}
	l.reads, l.serial, l.neighbourSerial, l.wasPolled = l.reads+1, s.serial, neighbour.serial, false
	return found
}

func (e *evictions) evictionOf(addr uint64, l *timedLine, recent uint64) (found eviction) {
	s := &e.sets[setOf(addr)]
	evictors, wasFetched := make([]miss, 0, history), false
	for age := range recent {
		m := s.misses[(s.serial-age)%history]
		if lineOf(m.addr) == lineOf(addr) {
			wasFetched, found.wasPrimed = true, found.wasPrimed || !m.isTimed
		}
		if m.isTimed || e.timed.entries[lineOf(m.addr)] != nil {
			continue
		}
		if i := slices.IndexFunc(evictors, func(known miss) bool { return lineOf(known.addr) == lineOf(m.addr) }); i >= 0 {
			evictors[i].isUsed = evictors[i].isUsed || m.isUsed || areApart(evictors[i].addr, m.addr)
		} else {
			evictors = append(evictors, m)
		}
	}

	var distances, first uint64
	for _, m := range evictors {
		isRepeated := wasFetched && slices.Contains(l.evictors, m.addr)
		if isRepeated {
			found.repeated++
		}
		if m.isUsed || !wasFetched {
			continue
		}
		first = cmp.Or(first, lineOf(m.addr))
		found.fetched, distances = found.fetched+1, distances|(lineOf(m.addr)-first)
		if isRepeated {
			found.refetched++
		}
	}
	found.stride, l.evictors = strideOf(distances), l.evictors[:0]
	for _, m := range evictors {
		l.evictors = append(l.evictors, m.addr)
	}
	return found
}
