package rdp

import (
	"bytes"
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

var be = binary.BigEndian

// A packet (RFC 1006) holds a unit of X.224, which starts with the size of its header and a code.
const (
	packetVersion    = 3
	packetHeaderSize = 4

	codeBits    = 0xf0
	confirmCode = 0xd0
	requestCode = 0xe0
	dataCode    = 0xf0

	requestHeaderSize = 7
	dataHeaderSize    = 3
)

// The tags of the first two messages of MCS.
const connectInitialTag, connectResponseTag = "\x7f\x65", "\x7f\x66"

// The records of TLS.
const (
	handshakeRecord  = 22
	recordHeaderSize = 5
)

// A parser reads one connection.
type parser struct {
	isTLS bool

	// The server's handshake may be cut into records anywhere.
	header  []byte // of the next message, so far
	missing int    // of the one before
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	switch {
	case data[0] == packetVersion && !p.isTLS:
		return readPacket(s, dir, data)
	case data[0] == handshakeRecord:
		p.isTLS = true
		return p.readRecord(s, dir, data)
	case !p.isTLS:
		s.NoteUnparsed(Protocol.Name)
	}
	s.Stopped = true
	return 0
}

func readPacket(s *app.Session, dir app.Direction, data []byte) int {
	if len(data) < packetHeaderSize {
		return 0
	}
	size := int(be.Uint16(data[2:]))
	switch {
	case size < packetHeaderSize+dataHeaderSize:
		s.NoteUnparsed(Protocol.Name)
		s.Stopped = true
		return 0
	case size > len(data):
		return 0
	}
	readUnit(s, dir, data[packetHeaderSize:size])
	return size
}

func readUnit(s *app.Session, dir app.Direction, unit []byte) {
	code, content := unit[1]&codeBits, unit[dataHeaderSize:]
	switch {
	case dir == app.ToServer && code == requestCode && len(unit) >= requestHeaderSize:
		addStep(s, dir, initialRequest, unit[requestHeaderSize:])
	case dir == app.ToClient && code == confirmCode:
		addStep(s, dir, initialResponse, nil)
	case code != dataCode:
	case dir == app.ToServer && bytes.HasPrefix(content, []byte(connectInitialTag)):
		addStep(s, dir, connectRequest, content)
	case dir == app.ToClient && bytes.HasPrefix(content, []byte(connectResponseTag)):
		addStep(s, dir, connectResponse, nil)
		s.Stopped = true
	}
}

func (p *parser) readRecord(s *app.Session, dir app.Direction, data []byte) int {
	if len(data) < recordHeaderSize {
		return 0
	}
	size := recordHeaderSize + int(be.Uint16(data[3:]))
	if size > len(data) {
		return 0
	}
	if dir == app.ToClient && p.findCertificate(data[recordHeaderSize:size]) {
		addStep(s, dir, certificateSent, nil)
		s.Stopped = true
	}
	return size
}

// findCertificate reports whether that message starts in a record.
func (p *parser) findCertificate(body []byte) bool {
	for len(body) > p.missing {
		p.header = append(p.header, body[p.missing])
		body, p.missing = body[p.missing+1:], 0
		if len(p.header) < handshake.HeaderSize {
			continue
		}
		kind, size := handshake.Header(p.header)
		if kind == handshake.Certificates {
			return true
		}
		p.header, p.missing = p.header[:0], size
	}
	p.missing -= len(body)
	return false
}

func addStep(s *app.Session, dir app.Direction, step string, message []byte) {
	tx := s.BeginMessage(dir)
	tx.AddCopy(stepBuffer, dir, []byte(step))
	if message != nil {
		tx.AddCopy(messageBuffer, dir, message)
	}
	s.Finish(tx, dir)
}

// Gap implements app.Parser.
func (*parser) Gap(s *app.Session, _ app.Direction, _ int64, _ []byte) { s.Stopped = true }

// End implements app.Parser.
func (*parser) End(*app.Session, app.Direction, []byte) {}
