package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

type state uint8

const (
	atStartLine state = iota
	inHeaders
	inBody      // of known size
	inBodyToEnd // which lasts until the connection closes
	atChunkSize
	inChunk
	inTrailers
	ignoring // nothing can follow an HTTP/0.9 request
)

// A request is what a response needs to know of it.
type request struct {
	tx                    *app.Transaction
	head, connect, simple bool // simple is HTTP/0.9
}

// A side reads the messages of one direction.
type side struct {
	dir       app.Direction
	state     state
	scanned   int   // how far the search for the end of a line or of the headers has come
	remaining int64 // of the body or the chunk
	request         // of the message in hand
	line      []byte
	status    int
	body      app.File
	seenAny   bool
}

// A parser reads one connection.
type parser struct {
	sides      [2]side
	unanswered []request
}

func newParser() app.Parser { return &parser{sides: [2]side{{dir: app.ToServer}, {dir: app.ToClient}}} }

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	for used < len(data) && !s.Stopped && !s.Boundary[dir] {
		n := p.step(s, &p.sides[dir], data[used:])
		if n == 0 {
			break
		}
		used += n
	}
	return used
}

// step reads one line, header block or piece of a body, and returns its size.
func (p *parser) step(s *app.Session, m *side, data []byte) int {
	switch m.state {
	case atStartLine:
		return p.readStartLine(s, m, data)
	case inHeaders, inTrailers:
		size := s.Block(data, &m.scanned)
		if size > 0 {
			p.readHeaders(s, m, data[:size])
		}
		return size
	case atChunkSize:
		line, size := s.Line(data, &m.scanned)
		m.readChunkSize(s, line, data[:size])
		return size
	case inBody, inChunk:
		data = data[:min(int64(len(data)), m.remaining)]
		m.writeBody(s, data)
		m.advance(s, int64(len(data)))
	case inBodyToEnd:
		m.writeBody(s, data)
	case ignoring:
	}
	return len(data)
}

func (m *side) advance(s *app.Session, size int64) {
	m.remaining -= size
	switch {
	case m.remaining > 0:
	case m.state == inChunk:
		m.state = atChunkSize
	default:
		m.finish(s)
	}
}

func (m *side) readChunkSize(s *app.Session, line, raw []byte) {
	line = bytes.TrimSpace(line)
	if len(line) == 0 { // the end of the chunk before
		return
	}
	switch size, ok := leadingNumber(line, 16); {
	case !ok: // a client would show the rest as it is
		m.state = inBodyToEnd
		m.writeBody(s, raw)
	case size == 0:
		m.state = inTrailers
	default:
		m.state = inChunk
		m.remaining = size
	}
}

// finish ends the message in hand.
func (m *side) finish(s *app.Session) {
	if m.tx != nil {
		if m.remaining > 0 || m.state == atChunkSize {
			m.body.CutShort()
		}
		m.body.Close(s)
		s.Finish(m.tx, m.dir)
	}
	*m = side{dir: m.dir, seenAny: true}
}

// Gap implements app.Parser. A hole in a body is passed over; any other ends the message, and the
// parser looks for the next one.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64) {
	m := &p.sides[dir]
	m.body.Gap(size)
	switch {
	case m.state == inBodyToEnd || m.state == ignoring:
	case (m.state == inBody || m.state == inChunk) && size <= m.remaining:
		m.advance(s, size)
	default:
		m.finish(s)
	}
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, rest []byte) {
	m := &p.sides[dir]
	switch {
	case m.state == atStartLine && len(rest) > 0:
		p.startMessage(s, m, rest)
	case m.state == inHeaders:
		p.readHeaders(s, m, rest)
	}
	m.finish(s)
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
