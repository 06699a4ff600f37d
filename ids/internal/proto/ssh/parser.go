// Package ssh reads the banners of an SSH connection, and follows it until it is encrypted.
package ssh

import (
	"bytes"
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
)

type side struct {
	scanned          int
	skip             int64 // the rest of a packet
	greeted, hasKeys bool
}

// A Parser reads one connection, which is one transaction.
type Parser struct {
	tx    *app.Transaction
	sides [2]side
}

// New returns a parser for a connection.
func New() app.Parser { return &Parser{} }

// Parse implements app.Parser.
func (p *Parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	const headerSize, newKeys = 6, 21
	for m := &p.sides[dir]; used < len(data); {
		switch rest := data[used:]; {
		case m.hasKeys:
			return len(data)
		case !m.greeted:
			line, size := s.Line(rest, &m.scanned)
			if size == 0 {
				return used
			}
			p.readBanner(s, dir, line)
			used += size
		case m.skip > 0:
			n := min(m.skip, int64(len(rest)))
			m.skip, used = m.skip-n, used+int(n)
		case len(rest) < headerSize:
			return used
		default:
			m.skip, m.hasKeys = 4+int64(binary.BigEndian.Uint32(rest)), rest[5] == newKeys
			if m.hasKeys && p.sides[dir.Other()].hasKeys {
				s.Encrypted, s.Stopped = true, true
			}
		}
	}
	return used
}

// readBanner passes over the other lines that a server may send first.
func (p *Parser) readBanner(s *app.Session, dir app.Direction, line []byte) {
	banner, ok := bytes.CutPrefix(line, []byte("SSH-"))
	if !ok {
		return
	}
	if p.tx == nil {
		p.tx = s.Begin()
	}
	protocol, software, _ := bytes.Cut(p.tx.Keep(banner), []byte("-"))
	p.tx.Add(app.SSHProtocol, dir, protocol)
	p.tx.Add(app.SSHSoftware, dir, software)
	p.sides[dir].greeted, s.Boundary[dir] = true, true
}

// Gap implements app.Parser.
func (*Parser) Gap(s *app.Session, _ app.Direction, _ int64) { s.Stopped = true }

// End implements app.Parser.
func (*Parser) End(*app.Session, app.Direction, []byte) {}
