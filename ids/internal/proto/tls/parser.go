// Package tls reads a TLS handshake as far as it is in the clear: hellos and certificates. The
// handshake is one transaction.
package tls

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const recordHeaderSize = 5

// Record types.
const (
	changeCipherSpec = 20
	handshake        = 22
	applicationData  = 23
	heartbeat        = 24
)

// Handshake message types.
const (
	clientHello = 1
	serverHello = 2
	certificate = 11
)

var be = binary.BigEndian

// A Parser reads one connection.
type Parser struct {
	tx        *app.Transaction
	pending   [2][]byte // the start of a handshake message that goes on in the next record
	encrypted [2]bool
	greeted   [2]bool
}

// New returns a parser for a connection.
func New() app.Parser { return &Parser{} }

// Parse implements app.Parser.
func (p *Parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	if p.tx == nil {
		p.tx = s.Begin()
	}
	for len(data)-used >= recordHeaderSize && !s.Stopped {
		size := p.readRecord(s, dir, data[used:])
		if size == 0 {
			break
		}
		used += size
		s.Boundary[dir] = true
	}
	return used
}

// readRecord returns the record's size, or 0 if it cannot be read yet.
func (p *Parser) readRecord(s *app.Session, dir app.Direction, data []byte) int {
	if data[0]&0x80 != 0 {
		return p.readSSL2Record(dir, data)
	}
	kind, size := data[0], recordHeaderSize+int(be.Uint16(data[3:]))
	// Early data precedes the server's hello, which is still to be read.
	isEarlyData := p.greeted[app.ToServer] && !p.greeted[app.ToClient] && dir == app.ToServer
	switch {
	case kind < changeCipherSpec || kind > heartbeat || data[1] != 3:
		s.Stopped = true
		return 0
	case kind == applicationData && !isEarlyData:
		s.Encrypted, s.Stopped = true, true
		return 0
	case size > len(data):
		return 0
	case kind == changeCipherSpec:
		p.encrypted[dir] = true
	case kind == handshake && !p.encrypted[dir]:
		p.readHandshake(s, dir, data[recordHeaderSize:size])
	}
	return size
}

// readSSL2Record reads the old framing, in which clients long sent their first hello.
func (p *Parser) readSSL2Record(dir app.Direction, data []byte) int {
	size := 2 + int(be.Uint16(data)&0x7fff)
	if size > len(data) {
		return 0
	}
	if data[2] == clientHello && !p.greeted[dir] {
		p.greeted[dir] = true
		p.tx.Add(app.TLSVersion, dir, p.tx.Keep(data[3:5]))
	}
	return size
}

func (p *Parser) readHandshake(s *app.Session, dir app.Direction, data []byte) {
	const headerSize = 4
	continued := len(p.pending[dir]) > 0
	if continued {
		data = p.tx.Grow(p.pending[dir], data)
	}
	for len(data) >= headerSize {
		size := headerSize + int(be.Uint32(data)&0xffffff)
		if size > limit.MaxMessage {
			s.GiveUp(limit.Message)
		}
		if size > len(data) {
			break
		}
		p.readMessage(s, dir, data[0], data[headerSize:size])
		data = data[size:]
	}
	if p.pending[dir] = data; !continued {
		p.pending[dir] = p.tx.Keep(data)
	}
}

func (p *Parser) readMessage(s *app.Session, dir app.Direction, kind byte, body []byte) {
	switch {
	case (kind == clientHello || kind == serverHello) && !p.greeted[dir]:
		p.greeted[dir] = true
		addHello(s, p.tx, dir, kind, body)
	case kind == certificate && p.tx.Fields.Get(app.TLSCertificates, dir) == nil:
		addCertificates(p.tx, dir, p.tx.Keep(body))
	}
}

// Gap implements app.Parser. Records cannot be found again after one.
func (*Parser) Gap(s *app.Session, _ app.Direction, _ int64) { s.Stopped = true }

// End implements app.Parser.
func (*Parser) End(*app.Session, app.Direction, []byte) {}
