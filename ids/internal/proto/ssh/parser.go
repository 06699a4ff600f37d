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

// A parser reads one connection.
type parser struct {
	tx    *app.Transaction
	sides [2]side
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	for m := &p.sides[dir]; used < len(data); {
		rest := data[used:]
		switch {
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
			skipped := min(m.skip, int64(len(rest)))
			m.skip -= skipped
			used += int(skipped)
		case len(rest) < packetHeaderSize:
			return used
		default:
			p.startPacket(s, dir, rest)
		}
	}
	return used
}

// packetHeaderSize counts a packet's length, that of its padding, and its type.
const packetHeaderSize = 6

func (p *parser) startPacket(s *app.Session, dir app.Direction, header []byte) {
	const lengthSize, newKeys = 4, 21
	m := &p.sides[dir]
	m.skip = lengthSize + int64(binary.BigEndian.Uint32(header))
	m.hasKeys = header[packetHeaderSize-1] == newKeys
	if m.hasKeys && p.sides[dir.Other()].hasKeys {
		s.Encrypted = true
		s.Stopped = true
	}
}

// readBanner passes over the other lines that a server may send first.
func (p *parser) readBanner(s *app.Session, dir app.Direction, line []byte) {
	banner, ok := bytes.CutPrefix(line, []byte("SSH-"))
	if !ok {
		return
	}
	if p.tx == nil {
		p.tx = s.Begin()
	}
	protocol, software, _ := bytes.Cut(p.tx.Keep(banner), []byte("-"))
	p.tx.Add(versionBuffer, dir, protocol)
	p.tx.Add(softwareBuffer, dir, software)
	p.sides[dir].greeted = true
	s.Boundary[dir] = true
}

// Gap implements app.Parser.
func (*parser) Gap(s *app.Session, _ app.Direction, _ int64, _ []byte) { s.Stopped = true }

// End implements app.Parser.
func (*parser) End(*app.Session, app.Direction, []byte) {}
