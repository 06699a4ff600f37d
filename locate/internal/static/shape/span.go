package shape

import (
	"encoding/binary"
	"slices"
)

// A span is where the addresses of an event fall while some loop runs.
type span struct {
	base      value // the pointers that it counts from, without an offset
	first     int64
	low, high int64 // the least and greatest offset, as far as is known
	isOpen    bool  // it may reach further
	moves     []move
}

// A move is one reason why an address changes.
type move struct {
	atom   *atom
	stride int64 // in bytes, or 0 if not known
	count  int64 // of values, or 0 if not known
}

// atStart returns a value with each counter at its start, and how the counters move it.
func (g *algebra) atStart(v value) (start value, moves []move) {
	const maxCounters = 16
	for range maxCounters {
		i := slices.IndexFunc(v.used(), func(t term) bool { return t.atom.kind == counter })
		if i < 0 {
			break
		}
		t := v.terms[i]
		moves = append(moves, move{t.atom, t.atom.step * t.factor, t.atom.loop.trips})
		v = g.add(v, g.subtract(t.atom.source, t.atom.value()).times(t.factor))
	}
	return v, moves
}

// lowestAddress tells an address in a program that is not position-independent from an offset.
const lowestAddress = 1 << 16

// spanOf sets apart what moves in an address from what it counts from.
func (g *algebra) spanOf(address value) (s span) {
	address, s.moves = g.atStart(address)

	isPointer := func(t term) bool { return t.factor == 1 && t.atom.bound == 0 }
	isAnchor := func(t term) bool { return t.atom.kind == imageBase || t.atom.kind == stackBase }
	isSteady := func(t term) bool { return t.factor == 1 && t.atom.bound == 0 && t.atom.varies == 0 }
	switch {
	case slices.ContainsFunc(address.used(), isAnchor):
		isPointer = isAnchor
	case address.offset >= lowestAddress && !slices.ContainsFunc(address.used(), isSteady):
		isPointer = func(term) bool { return false }
	case slices.ContainsFunc(address.used(), isSteady):
		isPointer = isSteady
	}
	for _, t := range address.used() {
		switch {
		case !isPointer(t) && t.atom.bound > 0:
			s.moves = append(s.moves, move{t.atom, t.factor, t.atom.bound + 1})
		case !isPointer(t):
			s.moves = append(s.moves, move{t.atom, t.factor, 0})
		case t.atom.kind != imageBase:
			s.base = g.add(s.base, t.atom.value())
		}
	}

	s.first, s.low, s.high = address.offset, address.offset, address.offset
	for _, m := range s.moves {
		const farthest = 1 << 31
		if m.stride == 0 || m.count <= 0 || m.count > farthest || abs(m.stride) > farthest {
			s.isOpen = true
			continue
		}
		s.isOpen = s.isOpen || m.atom.kind == counter && m.atom.loop.tripsMayVary
		s.low += min(0, m.stride*(m.count-1))
		s.high += max(0, m.stride*(m.count-1))
	}
	return s
}

func abs(n int64) int64 { return max(n, -n) }

// isInImage reports whether the offsets are addresses in the file.
func (s span) isInImage() bool { return s.base.isConstant() }

// within keeps the moves that happen while a loop runs, or all if it is nil.
func (s span) within(l *loop) span {
	if l != nil {
		s.moves = slices.DeleteFunc(slices.Clone(s.moves), func(m move) bool {
			return m.atom.varies&l.inward() == 0
		})
	}
	return s
}

// sweep returns the counter that takes the address through adjacent lines, or nil.
func (s span) sweep() *move {
	for i, m := range s.moves {
		if m.atom.kind == counter && m.stride != 0 && abs(m.stride) <= lineSize {
			return &s.moves[i]
		}
	}
	return nil
}

// picksLine reports whether the address depends on more than counters, and not only within a line.
func (s span) picksLine() bool {
	return slices.ContainsFunc(s.moves, func(m move) bool {
		return m.atom.kind != counter && m.atom.varies != 0 && (m.count <= 0 || m.count > lineSize || abs(m.stride)*m.count > lineSize)
	})
}

// ignoresRestOfLine reports whether the address only ever moves by whole lines.
func (s span) ignoresRestOfLine() bool {
	return !slices.ContainsFunc(s.moves, func(m move) bool {
		isUnscaled := m.stride == 1 && m.count == 0 // so it may be any number of bytes
		return m.atom.varies != 0 && m.stride%lineSize != 0 && !isUnscaled
	})
}

// A relation says whether two events touch the same lines.
type relation uint8

const (
	distinct relation = iota
	undecided
	same
)

// relate compares the bytes of an access with the lines of a flush.
func (g *algebra) relate(access, flush *event) relation {
	line, reach := flush.address, int64(1) // on the stack, its neighbours are other variables
	if !flush.isLocal() {
		line.offset, reach = line.offset&^(lineSize-1), lineSize
	}
	found := g.relateAddresses(access.address, max(1, access.size), line, reach)
	// One pointer may be known, and the other only as an entry of the table that holds both.
	if a, b := access.pointer, flush.pointer; found == undecided && a != nil && b != nil && (a.address.varies() == 0) != (b.address.varies() == 0) &&
		access.inst.Mem.Disp == flush.inst.Mem.Disp && g.relateAddresses(a.address, a.size, b.address, b.size) == same {
		return same
	}
	return found
}

func (g *algebra) relateAddresses(a value, sizeOfA int64, b value, sizeOfB int64) relation {
	if a.terms == b.terms && a.offset < b.offset+sizeOfB && b.offset < a.offset+sizeOfA {
		return same
	}
	x, y := g.spanOf(a), g.spanOf(b)
	isFixed := func(s span) bool { return s.isInImage() || s.base.isAt(stackBase) }
	switch {
	case !g.isSameBase(x.base, y.base):
		if isFixed(x) && isFixed(y) {
			return distinct
		}
	case interleave(x, sizeOfA, y, sizeOfB):
		return distinct
	case x.low < y.high+sizeOfB && y.low < x.high+sizeOfA:
		return same
	case !x.isOpen && !y.isOpen:
		return distinct
	}
	return undecided
}

// interleave reports whether two spans are different fields of the same records.
func interleave(x span, sizeOfX int64, y span, sizeOfY int64) bool {
	var period int64
	for _, m := range slices.Concat(x.moves, y.moves) {
		period = gcd(period, max(1, abs(m.stride)))
	}
	if period <= 0 {
		return false
	}
	gap := ((x.first-y.first)%period + period) % period
	return gap >= sizeOfY && period-gap >= sizeOfX
}

// isSameBase takes two pointers out of one table for the same.
func (g *algebra) isSameBase(a, b value) bool {
	const pointerSize = 8
	if a == b || !isTableEntry(a) || !isTableEntry(b) {
		return a == b
	}
	found := g.relateAddresses(a.only().source, pointerSize, b.only().source, pointerSize)
	if found != undecided {
		return found == same
	}
	// One loop may go up a table and another down it, from an end that the code does not show.
	x, y := g.spanOf(a.only().source), g.spanOf(b.only().source)
	return x.base == y.base && x.isOpen && y.isOpen && abs(x.first-y.first) <= pointerSize
}

// isTableEntry reports whether a value is loaded, through no long chain of other loads.
func isTableEntry(v value) bool {
	const maxChain = 4
	return v.isAt(loaded) && v.only().loads <= maxChain
}

// advancesIn reports whether an address keeps reaching new lines as long as a loop goes on.
func (g *algebra) advancesIn(address value, l *loop) bool {
	const fewValues, maxAtoms = 256, 100
	seen := map[*atom]bool{}
	for waiting := []value{address}; len(waiting) > 0; waiting = waiting[1:] {
		for _, t := range waiting[0].used() {
			a := t.atom
			isSettled := seen[a] || a.varies&l.itself() == 0 || 0 < a.bound && a.bound < fewValues
			seen[a] = true
			switch {
			case isSettled:
			case a.loop == l, len(seen) > maxAtoms:
				return true
			case a.kind == counter:
				waiting = append(waiting, a.source)
			case a.operands != nil:
				waiting = append(waiting, a.operands.a, a.operands.b)
			case a.choices != nil:
				waiting = append(waiting, a.choices...)
			default:
				return true
			}
		}
	}
	return false
}

// recurrence returns the innermost loop, from some loop outward, that brings an event back to the same
// lines, or nil.
func (g *algebra) recurrence(e *event, from *loop) *loop {
	for l := from; l.depth > 0; l = l.parent {
		if !g.advancesIn(e.address, l) {
			return l
		}
	}
	return nil
}

// tripsOf works out from its exit tests how often a loop runs, or returns 0.
func (w *walker) tripsOf(l *loop) (trips int64, mayVary bool) {
	for _, test := range l.exits {
		start, moves := w.atStart(test.value)
		distance, isKnown := w.likely(start)
		strides := map[*loop]int64{}
		for _, m := range moves {
			strides[m.atom.loop] += m.stride
			isKnown = isKnown && m.stride != 0
		}
		for other, stride := range strides {
			isKnown = isKnown && (stride != 0) == (other == l)
		}
		if isKnown && abs(strides[l]) > 0 {
			trips, mayVary = max(trips, abs(distance)/abs(strides[l])+1), mayVary || !start.isConstant()
		}
	}
	return trips, mayVary
}

// likely evaluates a sum, taking each variable of the file to hold its initial value.
func (w *walker) likely(v value) (n int64, ok bool) {
	n = v.offset
	for _, t := range v.used() {
		addr, isGlobal := t.atom.source.inImage()
		if t.atom.kind != loaded || !isGlobal || w.judge.program == nil {
			return 0, false
		}
		data := w.judge.program.File.Read(addr, 4)
		if len(data) < 4 || binary.LittleEndian.Uint32(data) == 0 {
			return 0, false
		}
		n += t.factor * int64(int32(binary.LittleEndian.Uint32(data)))
	}
	return n, true
}

// lines lists the addresses in the file that an event touches, or the first if it cannot tell.
func (g *algebra) lines(e *event) []uint64 {
	const maxListed = 256
	s := g.spanOf(e.address)
	if !s.isInImage() || s.first <= 0 {
		return nil
	}
	lines := []uint64{uint64(s.first)}
	if len(s.moves) == 1 && s.moves[0].stride != 0 && s.moves[0].stride%lineSize == 0 {
		for i := int64(1); i < min(s.moves[0].count, maxListed); i++ {
			lines = append(lines, uint64(s.first+i*s.moves[0].stride))
		}
	}
	slices.Sort(lines)
	return lines
}
