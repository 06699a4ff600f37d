package dataflow

// cellSize keeps apart the integers in a frame.
const cellSize = 4

// A cell is a piece of memory that holds something followed.
type cell struct {
	origin
	// isUnread marks the first cell of a result. A copy that is read again was only on its way.
	isUnread bool
}

func cellsOf(addr uint64, size uint16) (first, last uint64) {
	return addr / cellSize, (addr + uint64(max(size, 1)) - 1) / cellSize
}

// usesWatchedLine leaves out the variables of a function, which may share a line with a table on its stack.
func (m *machine) usesWatchedLine() bool { return !m.step.IsLocal && m.isWatched(m.step.Addr) }

// load reads the step's memory.
func (m *machine) load(size uint16) (found origin) {
	addr := m.step.Addr
	if addr == 0 {
		return found
	}
	first, last := cellsOf(addr, size)
	for at := first; at <= last; at++ {
		found = either(found, m.readCell(at))
	}
	if m.usesWatchedLine() {
		earlier := m.accessOf(found)
		if earlier != nil { // its value lives on under the number of this access
			earlier.isFolded = true
		}
		m.Accesses = append(m.Accesses, Access{Addr: addr, Window: m.step.Window, isLedByLink: m.isLedByLink})
		found.load = loadOrigin{number: len(m.Accesses)}
	}
	return found
}

func (m *machine) readCell(at uint64) origin {
	held := m.memory[at]
	if !held.isUnread {
		return held.origin
	}
	m.memory[at] = cell{origin: held.origin}
	access := m.accessOf(held.origin)
	if access != nil {
		access.leftAt = 0
	}
	timing := m.timingOf(held.origin)
	if timing != nil {
		timing.unread--
	}
	return held.origin
}

// store writes the step's memory.
func (m *machine) store(size uint16, value origin) {
	addr := m.step.Addr
	if addr == 0 {
		return
	}
	first, last := cellsOf(addr, size)
	for at := first; at <= last; at++ {
		if value == (origin{}) {
			delete(m.memory, at)
		} else {
			m.memory[at] = cell{origin: value, isUnread: at == first && !m.step.IsLocal}
		}
	}
	if !m.step.IsLocal {
		m.leaveResult(addr, value)
	}
	if !m.usesWatchedLine() {
		return
	}
	if value.time.last != 0 {
		m.KeepsTimesInLines = true
	} else {
		m.Accesses = append(m.Accesses, Access{Addr: addr, Window: m.step.Window, IsWrite: true, isLedByLink: m.isLedByLink})
	}
}

func (m *machine) leaveResult(addr uint64, value origin) {
	access := m.accessOf(value)
	if access != nil {
		access.leftAt = addr
	}
	timing := m.timingOf(value)
	if timing != nil {
		timing.unread++
	}
	if value.time.isMerged {
		m.timing(value.time.last - 1).summedAt = addr
	}
}
