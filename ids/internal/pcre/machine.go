package pcre

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/limit"
)

// What the machine's work costs.
const (
	searchCost = 30
	stepCost   = 8
	callCost   = 16 // of a look-around, an atomic group, or another place to start
	byteCost   = 1  // in a run
)

const (
	none     = -1 // in place of a position
	anywhere = -1 // as the place where a match must end
)

// A Machine is the working memory of one goroutine.
type Machine struct {
	code      []instruction
	subject   []byte
	from      int
	work      limit.Work // negative once the search is given up
	registers []int32
	retreats  []retreat
}

// A retreat is an instruction that has more to try, or that has a register to restore.
type retreat struct {
	at    int32
	place int32 // in the subject, or the register's former value
	bound int32 // how far a run may shrink or grow
}

func (m *Machine) find(p *program, subject []byte, from int, allowance *limit.Work) (start, end int, err error) {
	m.code = p.code
	m.subject = subject
	m.from = from
	m.work = *allowance - searchCost - limit.Work(p.registers)
	m.retreats = m.retreats[:0]
	m.registers = m.registers[:0]
	for range p.registers {
		m.registers = append(m.registers, none)
	}
	start, end = m.search(p)
	m.subject = nil
	*allowance = m.work
	if m.work < 0 {
		return none, 0, ErrGaveUp
	}
	return start, end, nil
}

func (m *Machine) search(p *program) (start, end int) {
	for start = m.from; start <= len(m.subject) && m.work >= 0; start++ {
		if p.notAtStart != nil && !p.pinned {
			start += m.span(p.notAtStart, start, unbounded)
		}
		end = m.run(0, start, anywhere)
		switch {
		case end != none:
			return start, end
		case p.pinned:
			return none, 0
		case p.leadingRun != nil:
			start += m.span(p.leadingRun, start, unbounded)
		}
	}
	return none, 0
}

// span returns how many bytes of a set lie at a place, up to a number.
func (m *Machine) span(set *byteSet, place int, most int32) int {
	text := m.subject[place:]
	text = text[:min(len(text), int(most))]
	if *set == anyByte {
		return len(text)
	}
	size := set.span(text[:min(len(text), int(max(m.work, 0)/byteCost)+1)])
	m.work -= limit.Work(size) * byteCost
	return size
}

// admits reports whether the byte at a place is in a set. A nil set admits even the end.
func (m *Machine) admits(set *byteSet, place int) bool {
	return set == nil || place < len(m.subject) && set.has(m.subject[place])
}

func (m *Machine) push(at int32, place, bound int) {
	if len(m.retreats) == limit.MaxRegexStack {
		m.work = -1
		return
	}
	m.retreats = append(m.retreats, retreat{at, int32(place), int32(bound)})
}

func (m *Machine) store(at int32, value int32) {
	register := &m.registers[m.code[at].register]
	m.push(at, int(*register), 0)
	*register = value
}

// run executes from an instruction to its accept, and returns where the match ends, or none.
// If it fails, it leaves the registers and the retreats as it found them.
func (m *Machine) run(at int32, place, mustEnd int) int {
	floor := len(m.retreats)
	m.work -= callCost
	for m.work >= 0 {
		m.work -= stepCost
		in := &m.code[at]
		switch {
		case in.operation == takeByte && m.admits(in.set, place):
			at++
			place++
			continue
		case in.operation == accept && (mustEnd == anywhere || place == mustEnd):
			return place
		}
		at, place = m.step(in, at, place)
		for place == none && m.work >= 0 {
			if len(m.retreats) == floor {
				return none
			}
			at, place = m.retreat()
		}
	}
	return none
}

// step returns the next instruction and the next place, which is none if the instruction fails.
func (m *Machine) step(in *instruction, at int32, place int) (int32, int) {
	switch in.operation {
	case takeByte, accept: // run has dealt with those that succeed
		return at, none
	case takeMost, takeFewest, takeAll:
		return at + 1, m.startRun(in, at, place)
	case fork:
		if !m.admits(in.next, place) {
			return in.target, place
		}
		m.push(at, place, 0)
	case forkLazily:
		if m.admits(in.next, place) {
			m.push(at, place, 0)
		}
		return in.target, place
	case jump:
		return in.target, place
	case notePlace:
		m.store(at, int32(place))
	case closeGroup:
		m.store(at, m.registers[in.register+groupOpened])
	case leaveIfStuck:
		if m.registers[in.register] == int32(place) {
			return in.target, place
		}
	case branchOnGroup:
		if m.registers[in.register+groupEnd] == none {
			return in.target, place
		}
	case checkAnchor:
		if !m.isAt(in.anchor, place) {
			return at, none
		}
	case takeGroup:
		return at + 1, m.takeGroup(in, place)
	case runAtomic:
		return in.target, m.runOnce(at+1, place, anywhere)
	case lookAhead, lookBehind:
		if m.looksAt(in, at+1, place) == in.negated {
			return at, none
		}
		return in.target, place
	}
	return at + 1, place
}

// retreat takes back the last choice, and returns as step does.
func (m *Machine) retreat() (int32, int) {
	m.work -= stepCost
	last := len(m.retreats) - 1
	r := m.retreats[last]
	m.retreats = m.retreats[:last]
	switch in, place := &m.code[r.at], int(r.place); in.operation {
	case fork:
		return in.target, place
	case forkLazily:
		return r.at + 1, place
	case takeMost:
		return r.at + 1, m.shrink(in, r.at, place-1, int(r.bound))
	case takeFewest:
		return r.at + 1, m.grow(in, r.at, place+1, int(r.bound))
	default:
		m.registers[in.register] = r.place
		return r.at, none
	}
}

func (m *Machine) startRun(in *instruction, at int32, place int) int {
	most := in.most
	if in.operation == takeFewest {
		most = in.least
	}
	size := m.span(in.set, place, most)
	switch {
	case size < int(in.least):
		return none
	case in.operation == takeMost:
		return m.shrink(in, at, place+size, place+int(in.least))
	case in.operation == takeFewest:
		return m.grow(in, at, place+size, place+min(int(in.most), len(m.subject)-place))
	}
	return place + size
}

// shrink ends a run at the last place down to a bound that is worth a try.
func (m *Machine) shrink(in *instruction, at int32, place, bound int) int {
	from := place
	for place >= bound && !m.admits(in.next, place) {
		place--
	}
	m.work -= limit.Work(from-place) * 2 * byteCost
	if place < bound {
		return none
	}
	if place > bound {
		m.push(at, place, bound)
	}
	return place
}

// grow ends a run at the first place up to a bound that is worth a try.
func (m *Machine) grow(in *instruction, at int32, place, bound int) int {
	from := place
	for place < bound && !m.admits(in.next, place) && in.set.has(m.subject[place]) {
		place++
	}
	m.work -= limit.Work(place-from) * 2 * byteCost
	if place < bound && in.set.has(m.subject[place]) {
		m.push(at, place, bound)
	}
	return place
}

// runOnce is run, after which none of its choices is taken back.
func (m *Machine) runOnce(at int32, place, mustEnd int) int {
	floor := len(m.retreats)
	end := m.run(at, place, mustEnd)
	made := m.retreats[floor:]
	m.work -= limit.Work(len(made)) * stepCost
	restores := slices.DeleteFunc(made, func(r retreat) bool {
		operation := m.code[r.at].operation
		return operation != notePlace && operation != closeGroup
	})
	m.retreats = m.retreats[:floor+len(restores)]
	return end
}

func (m *Machine) looksAt(in *instruction, at int32, place int) bool {
	if in.operation == lookAhead {
		return m.runOnce(at, place, anywhere) != none
	}
	for size := int(in.least); size <= min(int(in.most), place) && m.work >= 0; size++ {
		if m.runOnce(at, place-size, place) != none {
			return true
		}
	}
	return false
}

func (m *Machine) takeGroup(in *instruction, place int) int {
	start, end := m.registers[in.register+groupStart], m.registers[in.register+groupEnd]
	if end == none || int(end-start) > len(m.subject)-place {
		return none
	}
	for _, wanted := range m.subject[start:end] {
		m.work -= 2 * byteCost
		b := m.subject[place]
		if b != wanted && (!in.ignoreCase || b^0x20 != wanted || !letters.has(b)) {
			return none
		}
		place++
	}
	return place
}

func (m *Machine) isAt(at anchor, place int) bool {
	rest := m.subject[place:]
	switch at {
	case subjectStart:
		return place == 0
	case searchStart:
		return place == m.from
	case lineStart: // no line starts after the last line feed
		return place == 0 || m.subject[place-1] == '\n' && len(rest) > 0
	case subjectEnd:
		return len(rest) == 0
	case lastLineEnd:
		return len(rest) == 0 || string(rest) == "\n"
	case lineEnd:
		return len(rest) == 0 || rest[0] == '\n'
	default:
		followsWord := place > 0 && wordBytes.has(m.subject[place-1])
		return (followsWord != m.admits(&wordBytes, place)) == (at == wordEdge)
	}
}
