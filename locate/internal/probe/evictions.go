package probe

import "slices"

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

type heldLine struct{ addr, serial uint64 }

type miss struct {
	addr    uint64
	isUsed  bool // the program went on to use other parts of the line
	isTimed bool
}

// A timedLine is one that a small window has read.
type timedLine struct {
	reads                   uint64
	serial, neighbourSerial uint64 // of its set and of the next, at the latest read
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
		s.held[0] = held
		return 0
	}
	s.serial++
	s.misses[s.serial%history] = miss{addr: addr}
	copy(s.held[1:], s.held[:])
	s.held[0] = heldLine{addr, s.serial}
	return s.serial
}

// An eviction is what pushed a line out between two timed reads of it.
type eviction struct {
	lines   int    // that took its place, other than timed ones
	fetched int    // those of them that the program had no further use for
	stride  uint64 // the largest power of two that divides the distances of the last few
	isAimed bool   // the next set was left alone
}

// readTimed notes a timed read, and returns what has evicted its line since the one before.
func (e *evictions) readTimed(use timedUse) (found eviction) {
	s, neighbour := &e.sets[setOf(use.Addr)], &e.sets[(setOf(use.Addr)+1)%setCount]
	if use.miss != 0 {
		s.misses[use.miss%history].isTimed = true
	}
	l, isNew := e.timed.at(lineOf(use.Addr))
	if missed := s.serial - l.serial; !isNew && missed > ways {
		found = e.evictorsOf(use.Addr, s, min(missed, history))
		found.isAimed = 2*(neighbour.serial-l.neighbourSerial) < missed
	}
	*l = timedLine{l.reads + 1, s.serial, neighbour.serial}
	return found
}

func (e *evictions) evictorsOf(addr uint64, s *set, recent uint64) (found eviction) {
	evictors, wasFetched, distances := make([]miss, 0, history), false, uint64(0)
	for age := range recent {
		m := s.misses[(s.serial-age)%history]
		wasFetched = wasFetched || lineOf(m.addr) == lineOf(addr)
		if m.isTimed || e.timed.entries[lineOf(m.addr)] != nil {
			continue
		}
		if i := slices.IndexFunc(evictors, func(known miss) bool { return lineOf(known.addr) == lineOf(m.addr) }); i >= 0 {
			evictors[i].isUsed = evictors[i].isUsed || m.isUsed || areApart(evictors[i].addr, m.addr)
		} else if evictors = append(evictors, m); len(evictors) <= ways {
			distances |= lineOf(m.addr) - lineOf(addr)
		}
	}
	if !wasFetched {
		return eviction{}
	}
	for _, m := range evictors {
		if found.lines++; !m.isUsed {
			found.fetched++
		}
	}
	found.stride = strideOf(distances)
	return found
}
