package dataflow

import "github.com/pinspot/pinspot/locate/internal/process/cache"

// An ordinary walk along a list has a result: its length, whether it holds some node, or what a node holds.

// minCounted is how many links tell a count of them from one of rounds, which follows the last link.
const minCounted = 3

// A countOrigin says that a value went up once for each link that was tested, within one window.
type countOrigin struct {
	first, last int // the numbers of those accesses
	links       int
}

// branch notes a decision, and the access that it rests on.
func (m *machine) branch() {
	m.decide(false)
	if m.accessOf(m.flags) != nil {
		m.lastTested = m.flags.load.number
	}
	count := m.flags.count
	if count.links > 0 && m.Accesses[count.last-1].Window == m.step.Window {
		m.boundsWalk = count.first
		m.markCounted(count, false)
	}
}

// increased returns the origin of a value to which a constant was added.
func (m *machine) increased(o origin) origin {
	isNewTest := m.lastTested > o.count.last && m.Accesses[m.lastTested-1].Window == m.step.Window
	if !isNewTest || o.load.number != 0 {
		return o
	}
	if o.count.links == 0 || m.Accesses[o.count.first-1].Window != m.step.Window {
		o.count = countOrigin{first: m.lastTested}
	}
	o.count.last = m.lastTested
	o.count.links++
	if o.count.links >= minCounted && m.boundsWalk != o.count.first {
		m.markCounted(o.count, true)
	}
	return o
}

// markCounted notes whether the links that a count has passed give a result.
func (m *machine) markCounted(count countOrigin, isResult bool) {
	for number := count.last; number >= count.first && m.Accesses[number-1].isCounted != isResult; number-- {
		m.Accesses[number-1].isCounted = isResult
	}
}

// PayloadUses counts the uses of what a node holds beside its links, where a link led to the node.
func (f *Flow) PayloadUses() (count uint64) {
	var isLink [cache.LineSize]bool // by offset
	for i := range f.Accesses {
		access := &f.Accesses[i]
		if access.isChased {
			isLink[access.Addr%cache.LineSize] = true
		}
	}
	for i := range f.Accesses {
		access := &f.Accesses[i]
		hasUse := access.isUsed || access.isFolded || access.IsWrite || access.leftAt != 0
		if access.isLedByLink && hasUse && !isLink[access.Addr%cache.LineSize] {
			count++
		}
	}
	return count
}
