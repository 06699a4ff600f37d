package dataflow

import "github.com/pinspot/pinspot/locate/internal/process/cache"

// An origin says what a value was computed from. The zero value is anything that is not followed.
type origin struct {
	load  loadOrigin
	time  timeOrigin
	count countOrigin
}

type loadOrigin struct {
	number   int  // of the latest of its accesses, from 1
	isMerged bool // with the values of other lines or windows
}

// A timeOrigin is the earliest and the latest of the timer reads in a value, numbered from 1.
// Window n lies between the reads n and n+1.
type timeOrigin struct {
	first, last uint64
	isMerged    bool // it holds more than two
}

// window returns the window whose length the value is.
func (t timeOrigin) window() (window uint64, isDuration bool) {
	return t.first, !t.isMerged && t.last == t.first+1
}

func (t timeOrigin) holds(read uint64) bool { return read == t.first || read == t.last }

func (t timeOrigin) with(other timeOrigin) timeOrigin {
	if t.last == 0 {
		return other
	}
	if other.last == 0 {
		return t
	}
	both := timeOrigin{first: min(t.first, other.first), last: max(t.last, other.last)}
	holdsAll := both.holds(t.first) && both.holds(t.last) && both.holds(other.first) && both.holds(other.last)
	both.isMerged = t.isMerged || other.isMerged || !holdsAll
	return both
}

// either returns the origin of a value that is one of two, or that lies beside the other in a vector.
func either(a, b origin) origin {
	if b.load.number > a.load.number {
		a.load = b.load
	}
	if b.count.last > a.count.last {
		a.count = b.count
	}
	a.time = a.time.with(b.time)
	return a
}

// combine returns the origin of a result of arithmetic, and notes that its operands were merged.
func (m *machine) combine(a, b origin) origin {
	result := either(a, b)
	if a.load.number != 0 && b.load.number != 0 && a.load != b.load {
		result.load.isMerged = m.fold(a.load, b.load)
	}
	if a.time.last != 0 && b.time.last != 0 && result.time.isMerged {
		m.timing(result.time.last - 1).isSummed = true
	}
	return result
}

// fold reports whether two values are more than the fields of one record.
func (m *machine) fold(a, b loadOrigin) bool {
	earlier := &m.Accesses[min(a.number, b.number)-1]
	later := &m.Accesses[max(a.number, b.number)-1]
	isOneRecord := earlier != later && earlier.Addr != later.Addr && earlier.Addr/cache.LineSize == later.Addr/cache.LineSize
	isMerged := a.isMerged || b.isMerged || !isOneRecord
	earlier.isFolded = true
	later.isFolded = later.isFolded || isMerged
	return isMerged
}

// accessOf returns the one load that a value comes from, or nil.
func (m *machine) accessOf(o origin) *Access {
	if o.load.number == 0 || o.load.isMerged {
		return nil
	}
	return &m.Accesses[o.load.number-1]
}

// timingOf returns the window whose length a value is, or nil.
func (m *machine) timingOf(o origin) *timing {
	window, isDuration := o.time.window()
	if !isDuration {
		return nil
	}
	return m.timing(window)
}

// decide notes that the flags pick a path or a result, or with isValue become a value themselves.
func (m *machine) decide(isValue bool) {
	access := m.accessOf(m.flags)
	if access != nil {
		access.isUsed = true
		access.tests++
	}
	timing := m.timingOf(m.flags)
	switch {
	case timing == nil:
	case isValue || m.flagsAreOfConstant:
		timing.isThresholded = true
	default:
		timing.isCompared = true
	}
}

func (m *machine) use(o origin) {
	access := m.accessOf(o)
	if access != nil {
		access.isUsed = true
	}
}

// point notes that a value is part of the address of an access.
func (m *machine) point(o origin, addr uint64) {
	timing := m.timingOf(o)
	if timing != nil && m.step.writes { // to print a time only reads a table of digits
		timing.isIndex = true
	}
	access := m.accessOf(o)
	if access == nil || addr == 0 {
		return
	}
	if m.isWatched(addr) {
		m.isLedByLink = true
		access.isChased = true
	} else {
		access.isUsed = true
	}
}
