package cache

const (
	maxFirstLines = 1 << 16
	guessCount    = 1 << 13
)

// FirstLevel is the level in which nearly every access ends, so a hit takes no search: lines stay
// in their slots, each with the time of its last use, and a table guesses the slot from the address.
type FirstLevel struct {
	clock      uint64 // in steps of maxWays, which leaves room for a way in the low bits
	space      uint64 // set in every line, above the bits of any address
	sets, ways uint64
	guesses    [guessCount]uint16 // by a line's low bits; always a slot of the line's own set
	slots      [maxFirstLines]slot
}

type slot struct{ line, usedAt uint64 }

func newFirstLevel(sets, ways uint64) *FirstLevel {
	l := &FirstLevel{sets: sets, ways: ways}
	for line := range uint64(guessCount) {
		l.guesses[line] = uint16(line % sets * ways)
	}
	return l
}

// SwitchTo makes addresses mean those of an address space, numbered from 1.
func (l *FirstLevel) SwitchTo(space int) { l.space = uint64(space) << 42 }

// LineOf returns the name by which every level knows the line that holds addr.
func (l *FirstLevel) LineOf(addr uint64) uint64 { return addr/LineSize | l.space }

// Hits is a short cut for Use, for an access that ends reach bytes after addr. Unless that is plainly
// a hit, it does nothing and reports false.
func (l *FirstLevel) Hits(addr, reach uint64) bool {
	// The first byte picks the slot and the last the line, so an access to two lines fails.
	s := &l.slots[l.guesses[addr/LineSize%guessCount]]
	if s.line != (addr+reach)/LineSize|l.space {
		return false
	}
	l.clock += maxWays
	s.usedAt = l.clock
	return true
}

// Use makes a line the most recent of its set, and reports whether it was there.
func (l *FirstLevel) Use(line uint64) (hit bool) {
	start := line & (l.sets - 1) * l.ways
	set, oldest := l.slots[start:start+l.ways], ^uint64(0)
	for way := range set {
		if set[way].line == line {
			oldest, hit = uint64(way), true
			break
		}
		oldest = min(oldest, set[way].usedAt|uint64(way))
	}
	l.clock += maxWays
	chosen := uint16(start + oldest%maxWays)
	l.slots[chosen], l.guesses[line%guessCount] = slot{line, l.clock}, chosen
	return hit
}

// Flush removes a line.
func (l *FirstLevel) Flush(line uint64) {
	set := l.slots[line&(l.sets-1)*l.ways:][:l.ways]
	for way := range set {
		if set[way].line == line {
			set[way] = slot{}
		}
	}
}
