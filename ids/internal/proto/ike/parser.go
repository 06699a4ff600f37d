package ike

import (
	"bytes"
	"encoding/hex"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A parser reads one flow. It remembers what later records repeat.
type parser struct {
	isMarked bool // the flow carries ESP too

	hasDomain    bool
	domain       uint32
	chosen       []byte
	keys, nonces [2][]byte // of each side's latest message in the clear
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, datagram []byte) int {
	m, isMarked := readMarked(datagram)
	p.isMarked = p.isMarked || isMarked
	switch {
	case isMarked:
		p.read(s, dir, &m, datagram[len(marker):])
	case !p.isMarked:
		p.readUnmarked(s, dir, datagram)
	}
	return len(datagram)
}

func (p *parser) readUnmarked(s *app.Session, dir app.Direction, datagram []byte) {
	const keepAlive = "\xff"
	m, hasHeader := readMessage(datagram)
	switch {
	case hasHeader:
		p.read(s, dir, &m, datagram)
	case string(datagram) != keepAlive:
		tx := s.BeginMessage(dir)
		tx.Raise(malformedData, dir)
		s.Finish(tx, dir)
	}
}

func (p *parser) read(s *app.Session, dir app.Direction, m *message, data []byte) {
	tx := s.BeginMessage(dir)
	if m.isEncrypted() {
		data = data[:headerSize]
	}
	tx.AddCopy(messageBuffer, dir, data)
	tx.AddNumber(exchangeNumber, dir, uint64(m.exchange))
	if dir == app.ToServer {
		addHex(tx, initiatorBuffer, dir, m.initiator)
	} else {
		addHex(tx, responderBuffer, dir, m.responder)
	}
	if !m.isWhole() { // it is inspected all the same
		tx.Raise(malformedData, dir)
		tx.LeaveUnlogged()
	}
	if m.major == 1 {
		p.readV1(tx, dir, m)
	} else {
		p.readV2(tx, dir, m)
	}
	tx.AddCopy(chosenBuffer, dir, p.chosen)
	s.Finish(tx, dir)
}

func addHex(tx *app.Transaction, buffer *app.Buffer, dir app.Direction, data []byte) {
	tx.Add(buffer, dir, hex.AppendEncode(tx.Reserve(hex.EncodedLen(len(data))), data))
}

// checkEnd raises the event for a chain of payloads that does not end with its message.
func checkEnd(tx *app.Transaction, dir app.Direction, payloads *chain) {
	switch {
	case !payloads.OK():
		tx.Raise(malformedData, dir)
	case len(bytes.Trim(payloads.Rest(), "\x00")) > 0: // zeros are padding
		tx.Raise(extraData, dir)
	}
}

// Gap implements app.Parser.
func (*parser) Gap(*app.Session, app.Direction, int64, []byte) {}

// End implements app.Parser.
func (*parser) End(*app.Session, app.Direction, []byte) {}
