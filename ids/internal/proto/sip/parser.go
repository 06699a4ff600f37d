package sip

import (
	"bytes"
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// readDatagram takes all after the headers for the body, whatever length they give it.
func readDatagram(s *app.Session, dir app.Direction, data []byte) {
	s.AddFrame(pduFrame, dir, data)
	data = withoutKeepAlive(data)
	if len(data) == 0 {
		return
	}
	_, rest, _ := bytes.Cut(data, []byte("\n"))
	m, ok := startMessage(s, dir, data[:len(data)-len(rest)])
	if !ok {
		raiseInvalidData(s, dir)
		return
	}
	size := s.Block(rest, new(int))
	endsInHeaders := size == 0
	if endsInHeaders {
		size = len(rest)
	}
	body := rest[size:]
	bodySize := m.addHeaders(s, rest[:size])
	if endsInHeaders || bodySize > int64(len(body)) {
		m.tx.Raise(incompleteData, dir)
	}
	s.AddFrame(m.parts.body, dir, body)
	m.finish(s, m.tx.Keep(body))
}

// A side reads the messages of one direction of a stream.
type side struct {
	message         // in hand, if it has a transaction
	scanned   int   // how far the search for the end of a line or of the headers has come
	remaining int64 // of the body; 0 until the headers have been read
	body      []byte
	clipped   bool // the body is longer than what is inspected
	lost      bool // the last line started no message
}

// A streamParser reads one TCP connection.
type streamParser struct {
	sides [2]side
}

// Parse implements app.Parser.
func (p *streamParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	m := &p.sides[dir]
	switch {
	case m.tx == nil:
		_, size := s.Line(data, &m.scanned)
		m.readStartLine(s, dir, data[:size])
		if m.tx != nil {
			s.OpenFrame(pduFrame, dir, size-len(withoutKeepAlive(data[:size])), app.UntilClosed)
		}
		return size
	case m.remaining == 0:
		return m.readHeaders(s, data)
	}
	piece := data[:min(int64(len(data)), m.remaining)]
	m.keepBody(s, piece)
	m.advance(s, int64(len(piece)))
	return len(piece)
}

// readStartLine passes over lines that start no message, with one event for each run of them.
func (m *side) readStartLine(s *app.Session, dir app.Direction, line []byte) {
	line = withoutKeepAlive(line)
	if len(line) == 0 {
		return
	}
	started, ok := startMessage(s, dir, line)
	if !ok && !m.lost {
		raiseInvalidData(s, dir)
	}
	m.message = started
	m.lost = !ok
}

func (m *side) readHeaders(s *app.Session, data []byte) int {
	size := s.Block(data, &m.scanned)
	if s.Stopped {
		m.addHeaders(s, data[:limit.MaxMessage])
		m.end(s)
	}
	if size > 0 {
		m.remaining = m.addHeaders(s, data[:size])
		framed := int(min(m.remaining, math.MaxInt32))
		s.OpenFrame(m.parts.body, m.dir, size, framed)
		s.CloseFrame(pduFrame, m.dir, size+framed)
		m.advance(s, 0)
	}
	return size
}

func (m *side) keepBody(s *app.Session, piece []byte) {
	room := s.Settings.Int(setting.FileLimit) - len(m.body)
	if len(piece) > room && !m.clipped {
		m.clipped = true
		s.Hits[limit.Body]++
		s.Tally.Note(tally.Clipped, setting.FileLimit.Key)
	}
	m.body = m.tx.Grow(m.body, piece[:min(room, len(piece))])
}

func (m *side) advance(s *app.Session, size int64) {
	m.remaining -= size
	if m.remaining == 0 {
		m.end(s)
	}
}

func (m *side) end(s *app.Session) {
	if m.tx != nil {
		m.finish(s, m.body)
	}
	*m = side{}
}

// Gap implements app.Parser. A hole in a body is passed over; any other ends the message, and the parser looks
// for the next one.
func (p *streamParser) Gap(s *app.Session, dir app.Direction, size int64, _ []byte) {
	m := &p.sides[dir]
	if size <= m.remaining {
		m.advance(s, size)
		return
	}
	s.CloseFrame(pduFrame, dir, 0)
	m.end(s)
	m.lost = true
}

// End implements app.Parser.
func (p *streamParser) End(s *app.Session, dir app.Direction, rest []byte) {
	m := &p.sides[dir]
	switch {
	case m.tx == nil:
		m.readStartLine(s, dir, rest)
	case m.remaining == 0:
		m.addHeaders(s, rest)
	}
	if m.tx != nil {
		m.tx.Raise(incompleteData, dir)
	}
	m.end(s)
}
