package tls

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

// mostListed is how many protocols, certificates or names of a subject are shown. It is Suricata's bound on the last.
const mostListed = 4096

// addHello reads a message that the transaction owns.
func (p *parser) addHello(s *app.Session, dir app.Direction, message []byte) {
	tx, h := p.tx, handshake.ReadHello(message)
	tx.Add(helloBuffer, dir, message)
	if h.IsClient {
		p.sessionID = h.SessionID
		p.mayBeResumed = p.mayBeResumed || h.HasTicket
		p.greet(s, dir, h.Version, clientHelloStage)
	} else {
		p.mayBeResumed = p.mayBeResumed || isSameSession(p.sessionID, h.SessionID)
		p.greet(s, dir, h.Version, serverHelloStage)
	}
	for _, e := range eventsOfFlaws {
		if h.Flaws&e.flaws != 0 {
			p.raise(dir, e.event)
		}
	}
	if h.ServerName != nil {
		tx.Add(serverNameBuffer, dir, h.ServerName)
	}
	if h.Random != nil {
		p.addRandom(s, dir, h.Random)
	}
	if s.Wanted.Has(protocolsBuffer) {
		p.addProtocols(s, dir, &h)
	}
	AddFingerprints(s, tx, dir, &h, handshake.OverTCP)
}

// addSecondHello sees to it that a first hello hides no name. A server may ask for a second one, with the same name.
func (p *parser) addSecondHello(dir app.Direction, message []byte) {
	p.sides[dir].greetedAgain = true
	first, name := p.tx.Fields.Get(serverNameBuffer, dir), handshake.ReadHello(message).ServerName
	if name == nil {
		return
	}
	isNew := !bytes.Equal(name, first)
	if isNew {
		p.tx.Add(serverNameBuffer, dir, name)
	}
	if first != nil && (isNew || !p.sides[dir.Other()].greeted) {
		p.raise(dir, severalNames)
	}
}

func isSameSession(offered, chosen []byte) bool {
	return len(offered) > 0 && bytes.Equal(offered, chosen)
}

func (p *parser) greet(s *app.Session, dir app.Direction, version handshake.Version, hello stage) {
	p.sides[dir].greeted = true
	p.setVersion(dir, version)
	p.enter(s, dir, hello)
	p.reach(s, dir, helloDone)
}

func (p *parser) addRandom(s *app.Session, dir app.Direction, random []byte) {
	const timeSize = 4
	add := func(buffer *app.Buffer, part []byte) {
		if s.Wanted.Has(buffer) {
			p.tx.Add(buffer, dir, part)
		}
	}
	add(randomBuffer, random)
	add(randomTimeBuffer, random[:timeSize])
	add(randomBytesBuffer, random[timeSize:])
}

func (p *parser) addProtocols(s *app.Session, dir app.Direction, h *handshake.Hello) {
	count := 0
	for name := range h.Protocols() {
		if count == mostListed {
			s.Hits[limit.Message]++
			return
		}
		count++
		p.tx.Add(protocolsBuffer, dir, name)
	}
}

// addStartOfHello adds the server's name from a client's hello that a gap has cut short.
func (p *parser) addStartOfHello(dir app.Direction, start []byte) {
	if len(start) < handshake.HeaderSize || start[0] != handshake.ClientHello {
		return
	}
	if name := handshake.ReadHello(start).ServerName; name != nil {
		p.tx.AddCopy(serverNameBuffer, dir, name)
	}
}
