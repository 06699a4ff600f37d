package quic

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/stream"
)

// A side is the client or the server of the latest connection.
type side struct {
	keys     *keys
	crypto   stream.Stream // the start of its handshake
	hasHello bool
}

// A parser reads one flow. A client may start again on it, as it must after a Retry.
type parser struct {
	name  []byte // from which the keys follow
	sides [2]side
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, datagram []byte) int {
	hasUnread := false // the packets of a datagram that cannot be read make one transaction
	for rest := datagram; len(rest) > 0; {
		h, isSound := readHeader(rest)
		switch {
		case h.kind == shortPacket:
			return len(datagram)
		case !isSound:
			p.refuseHeader(s, dir, len(rest) == len(datagram))
			return len(datagram)
		case h.kind == initial && p.readInitial(s, dir, &h, rest[:h.end]):
		case !p.sides[dir].hasHello && !hasUnread:
			hasUnread = true
			addUnread(s, dir, &h)
		}
		rest = rest[h.end:]
	}
	return len(datagram)
}

// refuseHeader lets the first packet of a datagram raise an event. What follows a packet may be mere padding.
func (p *parser) refuseHeader(s *app.Session, dir app.Direction, isFirst bool) {
	if isFirst && !p.sides[dir].hasHello {
		tx := s.BeginMessage(dir)
		tx.Raise(errorOnHeader, dir)
		tx.LeaveUnlogged()
		s.Finish(tx, dir)
	}
}

func begin(s *app.Session, dir app.Direction, h *header) *app.Transaction {
	const versionSize = 4
	tx := s.BeginMessage(dir)
	tx.Add(versionBuffer, dir, h.version.appendBytes(tx.Reserve(versionSize)))
	return tx
}

func addUnread(s *app.Session, dir app.Direction, h *header) {
	tx := begin(s, dir, h)
	switch {
	case h.kind != negotiation && !h.version.isKnown():
		s.NoteUnparsed(Protocol.Name)
	case h.kind == initial:
		tx.Raise(failedDecrypt, dir)
	}
	s.Finish(tx, dir)
}

// readInitial reports whether the packet could be read.
func (p *parser) readInitial(s *app.Session, dir app.Direction, h *header, packet []byte) bool {
	frames, isOpen := packet[h.payload:], h.version.isClear()
	if h.version.salt() != "" && len(frames) >= shortestPayload {
		room := s.Pool.Get(len(packet) + roomToOpen)
		defer s.Pool.Put(room)
		frames, isOpen = p.open(s, dir, h, packet, room)
	}
	isGoogle := h.version.google() > 0
	if !isOpen || p.sides[dir].hasHello && !isGoogle {
		return isOpen
	}
	tx := begin(s, dir, h)
	switch {
	case !isGoogle:
		p.sides[dir].readFrames(s, tx, dir, frames)
	case dir == app.ToServer:
		readGoogleFrames(tx, h, frames)
	}
	s.Finish(tx, dir)
	return true
}

// open tries the keys of the connection, and then those of a new one.
func (p *parser) open(s *app.Session, dir app.Direction, h *header, packet, room []byte) (frames []byte, ok bool) {
	side := &p.sides[dir]
	k := side.keys
	isOtherVersion := k == nil || k.version != h.version // as when the server prefers one (RFC 9368)
	if isOtherVersion && p.sides[app.ToServer].keys != nil {
		k = payForKeys(s, h.version, p.name, dir)
	}
	frames, ok = k.open(room, packet, h)
	if ok {
		if isOtherVersion && dir == app.ToServer && bytes.Equal(h.destination, p.name) {
			p.restart(s, h.destination) // after the server has refused the first version
		}
		side.keys = k
		return frames, true
	}
	if dir == app.ToClient {
		return nil, false
	}
	k = payForKeys(s, h.version, h.destination, dir)
	frames, ok = k.open(room, packet, h)
	if ok {
		p.restart(s, h.destination)
		side.keys = k
	}
	return frames, ok
}

// payForKeys returns nil if it cannot have them.
func payForKeys(s *app.Session, v version, name []byte, dir app.Direction) *keys {
	if !s.Spend(derivationCost) {
		return nil
	}
	k, err := deriveKeys(v, name, dir)
	if err != nil { // as where FIPS 140 forbids so short a secret
		s.NoteUnparsed(Protocol.Name)
		return nil
	}
	return k
}

func (p *parser) restart(s *app.Session, name []byte) {
	for _, dir := range app.Directions {
		p.End(s, dir, nil)
	}
	*p = parser{name: append(p.name[:0], name...)}
}

// Gap implements app.Parser.
func (*parser) Gap(*app.Session, app.Direction, int64, []byte) {}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, _ []byte) {
	p.sides[dir].crypto.Release(s.Pool)
}
