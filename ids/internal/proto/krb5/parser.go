package krb5

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// maxComponents is how many of one name are inspected. Real names have up to three.
const maxComponents = 64

// An exchange is the state of a flow.
type exchange struct {
	request messageType // that waits for its reply, or 0
}

func newDatagramParser() app.Parser {
	var e exchange
	return app.DatagramReader(func(s *app.Session, dir app.Direction, data []byte) { e.read(s, dir, data, true) })
}

// read takes a message, or the start of one.
func (e *exchange) read(s *app.Session, dir app.Direction, data []byte, isWhole bool) {
	tx := s.BeginMessage(dir)
	defer s.Finish(tx, dir)
	if _, verdict := peek(data); verdict != app.IsEitherWay {
		tx.Raise(malformedData, dir)
		return
	}
	data = tx.Keep(data)
	tx.Add(messageBuffer, dir, data)
	m, isSound := decode(data)
	if isWhole && !isSound {
		tx.Raise(malformedData, dir)
	}
	addFields(s, tx, dir, &m)
	if m.kind == errorReply {
		tx.AddNumber(requestNumber, dir, uint64(e.request))
	}
	e.request = 0
	if m.kind == asRequest || m.kind == tgsRequest || m.kind == apRequest {
		e.request = m.kind
	}
}

func addFields(s *app.Session, tx *app.Transaction, dir app.Direction, m *message) {
	tx.AddNumber(typeNumber, dir, uint64(m.kind))
	if m.hasError {
		tx.AddNumber(errorNumber, dir, uint64(uint32(m.errorCode)))
	}
	if m.hasTicket && m.cipher.isWeak() {
		tx.Raise(weakEncryption, dir)
	}
	if dir == app.ToServer {
		return
	}
	addName(s, tx, clientBuffer, m.client)
	addName(s, tx, serviceBuffer, m.service)
	if m.hasTicket {
		tx.AddNumber(ticketCipherNumber, dir, m.ticketCipher.asNumber())
	}
}

func addName(s *app.Session, tx *app.Transaction, buffer *app.Buffer, name principal) {
	count := 0
	for component := range name.all() {
		if count == maxComponents {
			s.Hits[limit.Message]++
			return
		}
		count++
		tx.Add(buffer, app.ToClient, component)
	}
}

// A streamParser reads one TCP connection.
type streamParser struct {
	exchange
	cutters [2]app.Cutter
}

// Parse implements app.Parser.
func (p *streamParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	found, used := p.cutters[dir].Next(s, data, measure)
	p.take(s, dir, found)
	return used
}

func (p *streamParser) take(s *app.Session, dir app.Direction, found app.Cutting) {
	switch {
	case found.IsJunk:
		p.read(s, dir, nil, true)
	case found.Message != nil:
		p.read(s, dir, found.Message[markSize:], found.IsWhole())
	}
}

// Gap implements app.Parser.
func (p *streamParser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	p.take(s, dir, p.cutters[dir].Gap(size, rest, measure))
}

// End implements app.Parser.
func (p *streamParser) End(s *app.Session, dir app.Direction, rest []byte) { p.Gap(s, dir, 0, rest) }
