package tls

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const (
	recordHeaderSize = 5
	majorVersion     = 3    // of SSL 3 and all TLS
	ssl2Mark         = 0x80 // in the first byte of a record of SSL 2, which is otherwise its size
)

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

// A parser reads one connection.
type parser struct {
	tx        *app.Transaction
	pending   [2][]byte // the start of a handshake message that goes on in the next record
	encrypted [2]bool
	greeted   [2]bool
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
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
func (p *parser) readRecord(s *app.Session, dir app.Direction, data []byte) int {
	if data[0]&ssl2Mark != 0 {
		return p.readSSL2Record(dir, data)
	}
	kind := data[0]
	size := recordHeaderSize + int(be.Uint16(data[3:]))
	// Early data precedes the server's hello, which is still to be read.
	isEarlyData := p.greeted[app.ToServer] && !p.greeted[app.ToClient] && dir == app.ToServer
	switch {
	case kind < changeCipherSpec || kind > heartbeat || data[1] != majorVersion:
		p.tx.Raise(invalidRecord, dir)
		s.Stopped = true
		return 0
	case kind == applicationData && !isEarlyData:
		s.Encrypted = true
		s.Stopped = true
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
func (p *parser) readSSL2Record(dir app.Direction, data []byte) int {
	size := 2 + int(be.Uint16(data)&^(ssl2Mark<<8))
	if size > len(data) {
		return 0
	}
	if data[2] == clientHello && !p.greeted[dir] {
		p.greeted[dir] = true
		p.tx.AddNumber(versionNumber, dir, uint64(be.Uint16(data[3:])))
	}
	return size
}

func (p *parser) readHandshake(s *app.Session, dir app.Direction, data []byte) {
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
	if !continued {
		data = p.tx.Keep(data)
	}
	p.pending[dir] = data
}

func (p *parser) readMessage(s *app.Session, dir app.Direction, kind byte, body []byte) {
	switch {
	case (kind == clientHello || kind == serverHello) && !p.greeted[dir]:
		p.greeted[dir] = true
		addHello(s, p.tx, dir, kind, body)
	case kind == certificate && p.tx.Fields.Get(certificatesBuffer, dir) == nil:
		addCertificates(p.tx, dir, p.tx.Keep(body))
	}
}

// Gap implements app.Parser. Records cannot be found again after one, but a hello may have got as far as its name.
func (p *parser) Gap(s *app.Session, dir app.Direction, _ int64, rest []byte) {
	const helloOffset = recordHeaderSize + 4
	s.Stopped = true
	if p.tx == nil {
		return
	}
	p.tx.LoseRest(dir)
	if !p.greeted[dir] && len(rest) > helloOffset && rest[0] == handshake && rest[recordHeaderSize] == clientHello {
		addStartOfHello(p.tx, dir, rest[helloOffset:])
	}
}

// End implements app.Parser.
func (*parser) End(*app.Session, app.Direction, []byte) {}
