package nfs

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/share"
)

// This file has version 4, whose one procedure is a list of operations on a current handle.

const compound = 1

// The operations that are read, and not just passed over.
const (
	close4    = 4
	commit4   = 5
	create4   = 6
	getFH     = 10
	lookUp4   = 15
	lookUpUp  = 16
	open4     = 18
	putFH     = 22
	putPublic = 23
	putRoot   = 24
	read4     = 25
	remove4   = 28
	restoreFH = 31
	saveFH    = 32
	write4    = 38
	readPlus  = 68
	stateSize = 16
)

const (
	rootName = "<mount_root>"
	maxSteps = 16 // of one call
)

// A place is a current handle. One that a compound has reached by a name has a made-up handle.
type place struct {
	handle []byte
	name   []byte
}

func (p place) enter(name []byte) place {
	const mostKept = 256 // of the path to it
	handle := append([]byte(nil), p.handle[max(len(p.handle)-mostKept, 0):]...)
	return place{append(append(handle, '/'), name[max(len(name)-mostKept, 0):]...), name}
}

func (n *mount) nodeAt(s *app.Session, p place) *node {
	if p.name != nil {
		n.learn(s, p.handle, share.Name(s, p.name))
	}
	return n.nodeOf(s, p.handle)
}

func (c *call) addStep(s *app.Session, next step) {
	if len(c.steps) == maxSteps {
		s.Hits[limit.Transactions]++
		return
	}
	c.steps = append(c.steps, next)
}

func (n *mount) readOperations(s *app.Session, m *message, who *caller, c *call) {
	m.opaque() // a tag
	m.Skip(4)  // the minor version
	var current, saved place
	for index := range m.count() {
		if m.stopsShort(s) {
			return
		}
		switch number := m.Uint32(); number {
		case putFH:
			current = place{handle: m.handle(c.version)}
		case putRoot, putPublic:
			current = place{name: []byte(rootName)}
		case saveFH:
			saved = current
		case restoreFH:
			current = saved
		case lookUp4:
			current = current.enter(m.opaque())
		case lookUpUp:
			current = place{handle: current.enter([]byte("..")).handle}
		case open4:
			if name := m.readOpen(); name != nil {
				current = current.enter(name)
			}
		case getFH:
			if current.name != nil {
				c.addStep(s, step{index: index, name: share.Name(s, current.name)})
			}
		case create4, remove4:
			current = n.readChange(s, m, who, c, number, current)
		case read4, readPlus, write4, commit4, close4:
			n.readTransfer(s, m, who, c, number, step{index: index, node: n.nodeAt(s, current)})
		default:
			if !m.skip(s, argumentLayouts, number) {
				return
			}
		}
	}
}

// stopsShort reports whether there is no more to read. It counts a compound that goes on beyond what was waited for,
// by more than the few operations that follow a large read or write.
func (m *message) stopsShort(s *app.Session) bool {
	const usualEnding = 512
	if m.OK() && (m.Len() > 0 || m.IsWhole()) {
		return false
	}
	if len(m.Data) == limit.MaxMessage && int64(m.Size-len(m.Data)) > m.trailing.Left()+usualEnding {
		s.Hits[limit.Message]++
	}
	return true
}

// readOpen returns the name, or nil if the current handle is what is opened.
func (m *message) readOpen() []byte {
	const exclusive = 2 // and the way after it has attributes too
	const byName, reclaimed, delegated, formerlyDelegated, delegatedHandle = 0, 1, 2, 3, 5
	m.pass(layout{20, opaque}) // the access, and its owner
	if m.flag() {
		how := m.Uint32()
		if how >= exclusive {
			m.Skip(8)
		}
		if how != exclusive {
			m.pass(attributes)
		}
	}
	switch m.Uint32() {
	case byName, formerlyDelegated:
		return m.opaque()
	case delegated:
		m.Skip(stateSize)
		return m.opaque()
	case reclaimed:
		m.Skip(4)
	case delegatedHandle:
		m.Skip(stateSize)
	}
	return nil
}

// readChange reads an operation that is a transaction of its own, and returns the current handle after it.
func (n *mount) readChange(s *app.Session, m *message, who *caller, c *call, number uint32, current place) place {
	const blockDevice, characterDevice, link = 3, 4, 5
	if number == create4 {
		switch m.Uint32() {
		case link:
			m.opaque()
		case blockDevice, characterDevice:
			m.Skip(8)
		}
	}
	name := m.opaque()
	c.conclude(s)
	c.tx = begin(s, who, number)
	c.tx.AddCopy(nameBuffer, m.Dir, name)
	if number == remove4 {
		return current
	}
	c.tx.AddCopy(handleBuffer, m.Dir, current.handle)
	m.pass(attributes)
	return current.enter(name)
}

func (n *mount) readTransfer(s *app.Session, m *message, who *caller, c *call, number uint32, at step) {
	switch number {
	case read4, readPlus:
		m.Skip(stateSize)
		at.offset = int64(m.Uint(8))
		m.Skip(4)
		c.addStep(s, at)
	case write4:
		m.Skip(stateSize)
		n.write(s, m, who, c, at.node, int64(m.Uint(8)), m.Uint32() == fileSync)
	case commit4:
		m.Skip(12)
		n.commit(s, m, who, c, at.node)
	case close4:
		m.Skip(4 + stateSize)
		if f := at.node.files[app.ToServer]; f != nil {
			f.mayEnd, f.lastXID = true, c.xid
			n.endWith(s, m, c, f)
		}
		if f := at.node.files[app.ToClient]; f != nil && !n.awaitsBytes(at.node) && len(c.steps) == 0 {
			n.abandon(s, f)
		}
	}
}

// readResults4 reads as far as the last result that the call has left a step for.
func (n *mount) readResults4(s *app.Session, m *message, c *call) {
	m.opaque() // the tag
	steps := c.steps
	for index := range m.count() {
		if len(steps) == 0 || m.stopsShort(s) {
			return
		}
		number, status := m.Uint32(), m.Uint32()
		if status != 0 {
			return
		}
		next := steps[0]
		if next.index != index {
			if !m.skip(s, resultLayouts, number) {
				return
			}
			continue
		}
		steps = steps[1:]
		switch {
		case number == getFH:
			if handle := m.handle(c.version); m.OK() {
				n.learn(s, handle, next.name)
			}
		case number == read4 && next.node != nil:
			n.fetched(s, m, c, next, m.flag())
		case number == readPlus && next.node != nil:
			n.fetchedPlus(s, m, c, next)
		default:
			m.Fail()
		}
	}
}

// fetchedPlus reads stretches of data and the holes between them.
func (n *mount) fetchedPlus(s *app.Session, m *message, c *call, read step) {
	const data = 0
	isLast := m.flag()
	for left := m.count(); left > 0 && !m.stopsShort(s); left-- {
		kind := m.Uint32()
		read.offset = int64(m.Uint(8))
		if kind == data {
			n.fetched(s, m, c, read, isLast && left == 1)
		} else {
			m.Skip(8)
		}
	}
}
