package tls

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

// The first byte of a record of SSL 2 has these beside the high bits of its size. No type of a later record has either.
const (
	ssl2ShortHeader = 0x80 // no byte for the size of the padding follows
	ssl2Escape      = 0x40
	ssl2Marks       = ssl2ShortHeader | ssl2Escape
)

// The messages of SSL 2 that are sent in the clear.
const (
	ssl2ErrorMessage = 0
	ssl2ClientHello  = 1
	ssl2MasterKey    = 2
	ssl2ServerHello  = 4
)

// readSSL2Record reads the old framing, in which clients of TLS too long sent their first hello.
func (p *parser) readSSL2Record(s *app.Session, dir app.Direction, data []byte) int {
	r := wire.Big(data)
	first := r.Uint16()
	size := int(first &^ (ssl2ShortHeader << 8))
	if data[0]&ssl2ShortHeader == 0 {
		size &^= ssl2Escape << 8
		r.Skip(1)
	}
	body := r.Bytes(size)
	if !r.OK() {
		return 0
	}
	used := len(data) - r.Len()
	if size == 0 {
		p.raise(dir, invalidSSL2Header)
		p.fail(s, dir, invalidSSL2Record)
		return used
	}
	s.AddFrame(ssl2HeaderFrame, dir, data[:used-size+1]) // with the message's type
	s.AddFrame(ssl2RecordFrame, dir, data[:used])
	p.readSSL2Message(s, dir, body)
	return used
}

func (p *parser) readSSL2Message(s *app.Session, dir app.Direction, body []byte) {
	const errorSize = 3
	side := &p.sides[dir]
	switch kind := body[0]; {
	case kind == ssl2ErrorMessage && len(body) <= errorSize:
		p.raise(dir, ssl2Error)
	case kind == ssl2MasterKey && p.isSSL2 && !side.encrypted:
		side.encrypted = true
		p.enter(s, dir, clientKeyStage)
	case p.isSSL2 && side.greeted:
		p.stopAtCipher(s)
	case kind == ssl2ClientHello && !side.greeted:
		p.readSSL2ClientHello(s, dir, body)
	case kind == ssl2ServerHello && !side.greeted:
		p.readSSL2ServerHello(s, dir, body)
	default:
		s.NoteUnparsed(Protocol.Name)
	}
}

func (p *parser) readSSL2ClientHello(s *app.Session, dir app.Direction, body []byte) {
	const shortest = 7 // the type, the version, and the sizes of the ciphers and the session
	if len(body) < shortest {
		p.fail(s, dir, invalidSSL2Record)
		return
	}
	p.greet(s, dir, handshake.Version(be.Uint16(body[1:])), clientHelloStage)
}

func (p *parser) readSSL2ServerHello(s *app.Session, dir app.Direction, body []byte) {
	const beforeSizes, otherSizes = 5, 4
	p.isSSL2 = true
	p.sides[dir].encrypted = true
	p.greet(s, dir, handshake.SSL2, serverHelloStage)

	r := wire.Big(body)
	r.Skip(beforeSizes)
	size := int(r.Uint16())
	r.Skip(otherSizes)
	if der := r.Bytes(size); len(der) > 0 {
		p.addFirstCertificate(s, dir, p.tx.Keep(der))
		p.endChain(s, dir, 1)
	}
}
