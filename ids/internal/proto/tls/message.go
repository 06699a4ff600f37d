package tls

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

// The other types of handshake message that are sent in the clear.
const (
	helloRequest       = 0
	newSessionTicket   = 4
	serverKeyExchange  = 12
	certificateRequest = 13
	serverHelloDone    = 14
	certificateVerify  = 15
	clientKeyExchange  = 16
	finishedMessage    = 20
	certificateURL     = 21
	certificateStatus  = 22
)

func isMessageType(kind byte) bool {
	switch kind {
	case helloRequest, handshake.ClientHello, handshake.ServerHello, newSessionTicket, handshake.Certificates, serverKeyExchange,
		certificateRequest, serverHelloDone, certificateVerify, clientKeyExchange, finishedMessage, certificateURL, certificateStatus:
		return true
	}
	return false
}

// A message is the one of the handshake that a side is sending. It may go on from one record to the next.
type message struct {
	header     [handshake.HeaderSize]byte
	headerSize int
	missing    int
	data       []byte // with the header, in the transaction's memory; nil if it is not wanted
}

func (p *parser) readMessages(s *app.Session, dir app.Direction, data []byte) {
	m := &p.sides[dir].message
	for len(data) > 0 {
		if m.headerSize < handshake.HeaderSize {
			taken := copy(m.header[m.headerSize:], data)
			m.headerSize += taken
			data = data[taken:]
			if m.headerSize < handshake.HeaderSize {
				return
			}
			p.startMessage(s, dir, len(data))
		}
		size := min(m.missing, len(data))
		if m.data != nil {
			m.data = p.tx.Grow(m.data, data[:size])
		}
		m.missing -= size
		data = data[size:]
		if m.missing == 0 {
			p.readMessage(s, dir, m.header[0], m.data)
			*m = message{}
		}
	}
}

// startMessage decides whether to keep the message whose header has come, with so many bytes left in its record.
func (p *parser) startMessage(s *app.Session, dir app.Direction, left int) {
	side := &p.sides[dir]
	m := &side.message
	kind, size := handshake.Header(m.header[:])
	m.missing = size
	isHello := kind == handshake.ClientHello || kind == handshake.ServerHello
	isSecondHello := kind == handshake.ClientHello && !side.greetedAgain
	isWanted := isHello && !side.greeted || isSecondHello || kind == handshake.Certificates && !side.hasChain
	switch {
	case !isMessageType(kind):
		p.raise(dir, invalidMessage)
		m.missing = min(size, left) // its size means nothing either
	case isWanted && size > limit.MaxMessage:
		s.Hits[limit.Message]++
		p.tx.LoseRest(dir)
	case isWanted:
		m.data = append(p.tx.Reserve(handshake.HeaderSize+min(size, left)), m.header[:]...)
	}
}

// readMessage acts on a whole message. Its data is nil unless it was kept.
func (p *parser) readMessage(s *app.Session, dir app.Direction, kind byte, data []byte) {
	switch {
	case data != nil && kind == handshake.Certificates:
		p.addChain(s, dir, handshake.ReadChain(data[handshake.HeaderSize:]))
	case data != nil && p.sides[dir].greeted:
		p.addSecondHello(dir, data)
	case data != nil:
		p.addHello(s, dir, data)
	case kind == serverKeyExchange:
		p.enter(s, dir, serverKeyStage)
	case kind == clientKeyExchange:
		p.enter(s, dir, clientKeyStage)
	case kind == certificateRequest && dir == app.ToClient:
		p.wantsChain = true
	case kind == serverHelloDone && dir == app.ToClient:
		p.reach(s, dir, serverFlightDone)
		if p.isCertified && !p.wantsChain { // nothing more for the record will come
			p.reachBoth(s, handshakeDone)
		}
	}
}
