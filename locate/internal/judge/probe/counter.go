package probe

import "slices"

// maxCounters bounds what each access must be compared with. An attack needs one.
const maxCounters = 4

// A counter is a variable that one thread does nothing but advance. To the others it is a clock.
type counter struct {
	addr  uint64
	owner *Thread
}

// Counts notes that the thread does nothing but write to one address.
func (t *Thread) Counts(addr uint64) {
	s := t.space
	c := counter{addr, t}
	if slices.Contains(s.counters, c) {
		return
	}
	if len(s.counters) == maxCounters {
		s.counters = s.counters[1:]
	}
	s.counters = append(s.counters, c)
}

// IsCounter reports whether to read an address is, for this thread, to read a timer.
func (t *Thread) IsCounter(addr uint64) bool {
	for _, c := range t.space.counters {
		if c.addr == addr && c.owner != t {
			return true
		}
	}
	return false
}
