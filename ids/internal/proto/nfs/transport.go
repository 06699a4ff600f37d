package nfs

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/share"
	"github.com/pinspot/pinspot/ids/internal/stream"
)

// A datagramParser reads one UDP flow.
type datagramParser struct{ mount }

// Parse implements app.Parser.
func (p *datagramParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	p.read(s, share.Held{Data: data, Size: len(data), Dir: dir}, 0)
	return len(data)
}

// Gap implements app.Parser.
func (*datagramParser) Gap(*app.Session, app.Direction, int64, []byte) {}

// End implements app.Parser.
func (p *datagramParser) End(s *app.Session, _ app.Direction, _ []byte) { p.end(s) }

// On TCP a message is a record of fragments, each with a mark before it.
const (
	markSize      = 4
	largestRecord = 1<<24 + 1<<16 // that recognition and the search after a gap believe in

	unknownSize = math.MaxInt32 // of a record whose last fragment has not come
)

func parseMark(data []byte) (size int, isLast bool) {
	const lastBit = 1 << 31
	mark := be.Uint32(data)
	return int(mark &^ lastBit), mark&lastBit != 0
}

// A streamParser reads one TCP connection.
type streamParser struct {
	mount
	sides [2]side
}

// A side reads the records of one direction. It waits for limit.MaxMessage bytes of each at most, and passes the
// rest on as it comes.
type side struct {
	left     int  // of the fragment in hand
	hasMore  bool // another follows it
	isRead   bool // the start of the record has been
	joined   stream.Stream
	trailing piece

	isLost    bool // until a record starts again
	hasSpoken bool
	isEnded   bool
}

// Parse implements app.Parser.
func (p *streamParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	m := &p.sides[dir]
	switch {
	case m.left > 0 && m.isRead:
		used := min(m.left, len(data))
		m.left -= used
		p.carry(s, &m.trailing, data[:used])
		return used
	case m.left > 0:
		used := min(m.left, len(data), limit.MaxMessage-int(m.joined.End()))
		m.left -= used
		m.joined.Add(s.Pool, m.joined.End(), data[:used])
		p.readIfJoined(s, dir)
		return used
	case len(data) < markSize:
		return 0
	case m.hasMore:
		m.takeMark(data)
		p.readIfJoined(s, dir)
		return markSize
	case m.isLost:
		at, found := p.findRecord(data)
		m.isLost = !found
		if at > 0 || !found {
			return at
		}
	}
	return p.startRecord(s, dir, data)
}

func (m *side) takeMark(data []byte) {
	size, isLast := parseMark(data)
	m.left, m.hasMore = size, !isLast
}

func (p *streamParser) startRecord(s *app.Session, dir app.Direction, data []byte) int {
	m := &p.sides[dir]
	size, isLast := parseMark(data)
	if len(data) < markSize+min(size, openingSize) {
		return 0
	}
	isShort := size < openingSize
	if isShort && (isLast || size == 0) || !isShort && !isCall(data[markSize:]) && !isReply(data[markSize:]) {
		m.isLost = true
		if m.hasSpoken { // or else the capture has started within a record
			share.RaiseAlone(s, dir, malformedData)
		}
		return 1
	}
	m.hasSpoken = true
	if !isLast {
		m.takeMark(data)
		m.isRead = false
		m.joined.Add(s.Pool, 0, data[:markSize])
		return markSize
	}
	held := min(markSize+size, limit.MaxMessage)
	if len(data) < held {
		return 0
	}
	p.readStart(s, share.Held{Data: data[:held], Size: markSize + size, Dir: dir, GoesOn: true})
	m.left = markSize + size - held
	return held
}

func (p *streamParser) readStart(s *app.Session, held share.Held) {
	m := &p.sides[held.Dir]
	m.isRead = true
	m.trailing = p.read(s, held, markSize)
}

func (p *streamParser) readIfJoined(s *app.Session, dir app.Direction) {
	m := &p.sides[dir]
	if !m.isRead && (m.left == 0 && !m.hasMore || m.joined.End() == limit.MaxMessage) {
		p.readJoined(s, dir)
	}
}

func (p *streamParser) readJoined(s *app.Session, dir app.Direction) {
	m := &p.sides[dir]
	held := share.Held{Data: m.joined.Bytes(0, m.joined.End()), Size: unknownSize, Dir: dir}
	if !m.hasMore {
		held.Size = len(held.Data) + m.left
	}
	p.readStart(s, held)
	m.joined.Release(s.Pool)
	m.joined = stream.Stream{}
}

// findRecord returns where a call or an awaited reply starts, or else where one may yet.
func (p *streamParser) findRecord(data []byte) (at int, found bool) {
	for ; len(data)-at >= markSize+openingSize; at++ {
		size, isLast := parseMark(data[at:])
		if !isLast || size < openingSize || size > largestRecord {
			continue
		}
		start := data[at+markSize:]
		if isCall(start) && programOf(start) == program || isAcceptance(start) && p.findCall(be.Uint32(start)) >= 0 {
			return at, true
		}
	}
	return at, false
}

// readCut reads the start of a record whose rest will not come, and returns how much of rest that used.
func (p *streamParser) readCut(s *app.Session, dir app.Direction, rest []byte) int {
	m := &p.sides[dir]
	if m.joined.End() > 0 {
		p.readJoined(s, dir)
		return 0
	}
	if m.isLost || m.left > 0 || m.hasMore || len(rest) < markSize+openingSize {
		return 0
	}
	m.takeMark(rest)
	rest = rest[:min(len(rest), markSize+m.left)]
	p.readStart(s, share.Held{Data: rest, Size: markSize + m.left, Dir: dir})
	m.left -= len(rest) - markSize
	return len(rest)
}

// Gap implements app.Parser.
func (p *streamParser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	m := &p.sides[dir]
	size -= int64(p.readCut(s, dir, rest))
	p.lose(s, &m.trailing, min(size, int64(m.left)))
	if size <= int64(m.left) {
		m.left -= int(size)
		return
	}
	p.lose(s, &m.trailing, m.trailing.Left())
	m.left, m.hasMore, m.isLost = 0, false, true
}

// End implements app.Parser.
func (p *streamParser) End(s *app.Session, dir app.Direction, rest []byte) {
	p.readCut(s, dir, rest)
	p.sides[dir].isEnded = true
	if p.sides[dir.Other()].isEnded {
		p.end(s)
	}
}
