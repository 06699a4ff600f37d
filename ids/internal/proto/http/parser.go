package http

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

type state uint8

const (
	atStartLine state = iota // where a message that may have more waits for the next
	inHeaders
	inBody      // of known size
	inBodyToEnd // which lasts until the connection closes
	inExcess    // which lasts until a start line
	atChunkSize
	inChunk
	inTrailers
	ignoring // another protocol has taken over
)

// A request is what a response needs to know of it.
type request struct {
	tx                             *app.Transaction
	head, connect, simple, upgrade bool // simple is HTTP/0.9
	toldToContinue                 bool
}

// A message is the one in hand.
type message struct {
	request
	state         state
	remaining     int64 // of the body or the chunk
	line, version []byte
	properVersion string // of a request
	authority     []byte // in its URI
	status        int
	body          app.File
	chunked       bool

	inDoubt      bool // programs may differ on how its body is framed or encoded
	keepsFraming bool // so the body gets the bytes between its chunks too
	hasOddLine   bool // its start line may be the first of a body
	awaitsHead   bool // bytes have come in place of its status line, which still may

	next place // after its body, if that is a range of a file
}

// A side reads the messages of one direction.
type side struct {
	message
	dir           app.Direction
	scanned       int // how far the search for the end of a line or of the headers has come
	seenAny       bool
	lost          bool // after a gap, until a message starts
	followsExcess bool // so the next head may be more of that
	cut           bool // a gap follows the bytes in hand

	warnings, bombs int

	// Of the latest body.
	wrapping wrapping
	tail     [tailSize]byte
	tailSize int
	tailEnd  place
}

// A parser reads one connection.
type parser struct {
	sides      [2]side
	unanswered []request
	forgotten  int // requests before those, which had to be let go
}

func newParser() app.Parser {
	plain := wrapping{events: codingEvents}
	return &parser{sides: [2]side{{dir: app.ToServer, wrapping: plain}, {dir: app.ToClient, wrapping: plain}}}
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	for m := &p.sides[dir]; used < len(data) && !s.Boundary[dir]; {
		before := m.state
		size := p.step(s, m, data[used:], false)
		if size == 0 && m.state == before {
			break
		}
		if m.state != before {
			m.markFrame(s, before, used, used+size)
		}
		used += size
	}
	return used
}

// markFrame is for a step that has changed the state, and has read the bytes between two offsets.
func (m *side) markFrame(s *app.Session, before state, from, to int) {
	switch {
	case m.state == inHeaders:
		s.OpenFrame(messageFrames[m.dir], m.dir, from, app.UntilClosed)
	case before != atStartLine && (m.state == atStartLine || m.state == ignoring):
		s.CloseFrame(messageFrames[m.dir], m.dir, to)
	}
}

// step reads one line, header block or piece of a body, and returns its size. It may instead change the state.
// If these are the last bytes, it waits for no more.
func (p *parser) step(s *app.Session, m *side, data []byte, isLast bool) int {
	switch m.state {
	case atStartLine:
		return p.readStartLine(s, m, data, isLast)
	case inHeaders:
		return p.readHead(s, m, data, isLast)
	case inTrailers:
		return m.readTrailers(s, data, isLast)
	case atChunkSize:
		return m.readChunkSize(s, data, isLast)
	case inExcess:
		return m.readExcess(s, data, isLast)
	case inBody, inChunk:
		size := min(int64(len(data)), m.remaining)
		m.writeBody(s, data[:size])
		m.advance(s, size, data[size:])
		return int(size)
	case inBodyToEnd:
		m.writeBody(s, data)
	case ignoring:
	}
	return len(data)
}

// lineSize returns 0 until there is a line, or as much of one as may be held.
func (m *side) lineSize(s *app.Session, data []byte, isLast bool) int {
	held := data[:min(len(data), limit.MaxMessage)]
	_, size := s.Line(held, &m.scanned)
	if size > 0 || len(held) < limit.MaxMessage && !isLast {
		return size
	}
	if len(held) == limit.MaxMessage {
		s.Hits[limit.Message]++
	}
	m.scanned = 0
	return len(held)
}

func (m *side) advance(s *app.Session, size int64, following []byte) {
	m.remaining -= size
	switch {
	case m.remaining > 0:
	case m.state == inChunk:
		m.state = atChunkSize
	default:
		m.endBody(s, following)
	}
}

// finish ends the message in hand.
func (m *side) finish(s *app.Session) {
	if m.tx != nil {
		if m.remaining > 0 || m.state == atChunkSize {
			m.body.CutShort()
		}
		m.tailSize = copy(m.tail[:], m.body.Tail(tailSize))
		m.tailEnd = m.next
		m.body.Close(s)
		if m.wrapping.codings != nil {
			m.countBomb()
		}
		m.tx.EchoEvents(m.dir)
		s.Finish(m.tx, m.dir)
	}
	m.message = message{}
	m.seenAny = true
}

// readRest makes what it can of bytes after which no more will come.
func (p *parser) readRest(s *app.Session, m *side, rest []byte) {
	for len(rest) > 0 || m.state == inHeaders {
		rest = rest[p.step(s, m, rest, true):]
	}
}

// Gap implements app.Parser. A hole in a body is passed over; any other ends the message, and the
// parser looks for the next one.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	m := &p.sides[dir]
	wasInBody := m.state != atStartLine && m.state != inHeaders
	if !wasInBody || m.state == inExcess {
		m.cut = true
		p.readRest(s, m, rest)
		m.cut = false
	}
	m.noteIf(m.tx != nil && m.state != inBody && m.state != inBodyToEnd && m.state != atStartLine, gapOutsideBody)
	m.scanned = 0
	m.body.Gap(size)
	switch {
	case m.state == ignoring:
	case wasInBody && (m.state == inBodyToEnd || m.state == inExcess):
		m.count(size)
	case wasInBody && (m.state == inBody || m.state == inChunk) && size <= m.remaining:
		m.count(size)
		m.advance(s, size, nil)
	default:
		m.finish(s)
		m.lost = true
	}
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, rest []byte) {
	m := &p.sides[dir]
	p.readRest(s, m, rest)
	m.finish(s)
	if dir == app.ToClient {
		for _, r := range p.unanswered {
			r.tx.LoseRest(dir) // a response that never came lacks no buffer, and reaches no state
		}
	}
}

// StopWaiting implements app.Waiter.
func (p *parser) StopWaiting(s *app.Session) bool {
	before := p.forgotten
	for len(p.unanswered) > 1 { // the last may still be in hand
		p.forgetOldest(s)
	}
	return p.forgotten > before
}

// forgetOldest lets go of a request. Its response will be a transaction of its own.
func (p *parser) forgetOldest(s *app.Session) {
	p.unanswered[0].tx.LoseRest(app.ToClient)
	s.Finish(p.unanswered[0].tx, app.ToClient)
	p.unanswered[0] = request{}
	p.unanswered = p.unanswered[1:]
	p.forgotten++
}

// leadingNumber parses the digits that text starts with.
func leadingNumber(text []byte, base int64) (n int64, ok bool) {
	const tooLarge = 1 << 56
	for _, c := range text {
		digit := int64(hexValue(c))
		if digit >= base {
			break
		}
		n = n*base + digit
		if n > tooLarge {
			return 0, false
		}
		ok = true
	}
	return n, ok
}

// hexValue returns the value of a hexadecimal digit, and 16 for any other byte.
func hexValue(c byte) byte {
	switch {
	case c-'0' < 10:
		return c - '0'
	case (c|0x20)-'a' < 6:
		return (c | 0x20) - 'a' + 10
	}
	return 16
}
