package smb

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const (
	framingSize = 4
	sizeBits    = 0xffffff // of the framing
)

// A side reads the messages of one direction.
type side struct {
	unread   int64    // the rest of a message whose start was read
	transfer transfer // the part of that rest that belongs to a file
	lost     bool     // after a gap, until data starts with a message again
}

// A parser reads one connection.
type parser struct {
	sides [2]side
	files files
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	m := &p.sides[dir]
	if m.lost && !startsMessage(data) {
		return len(data)
	}
	m.lost = false
	for {
		used += m.readRest(s, data[used:])
		rest := data[used:]
		if len(rest) < framingSize {
			return used
		}
		size := framingSize + int(binary.BigEndian.Uint32(rest)&sizeBits)
		start := min(size, limit.MaxMessage)
		if len(rest) < start {
			return used
		}
		noteUnparsed(s, rest[:start])
		m.transfer = p.files.readChain(s, dir, rest[framingSize:start])
		m.unread = int64(size - start)
		used += start
	}
}

// unparsedKinds has the messages whose files are not read, by the first byte of their magic.
var unparsedKinds = map[byte]string{0xff: "smb1", 0xfd: "encrypted smb", 0xfc: "compressed smb"}

// noteUnparsed lets pass the offer of dialects in SMB 1, with which clients of all versions may open.
func noteUnparsed(s *app.Session, message []byte) {
	const commandOffset, negotiate = framingSize + len(magic), 0x72
	if len(message) <= commandOffset || message[framingSize] == magic[0] || string(message[framingSize+1:commandOffset]) != magic[1:] {
		return
	}
	if name := unparsedKinds[message[framingSize]]; name != "" && message[commandOffset] != negotiate {
		s.NoteUnparsed(name)
	}
}

// readRest takes what data has of a message that was too long to wait for.
func (m *side) readRest(s *app.Session, data []byte) int {
	size := min(m.unread, int64(len(data)))
	if size > 0 {
		m.unread -= size
		m.transfer.write(s, data[:size])
	}
	return int(size)
}

// Gap implements app.Parser.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, _ []byte) {
	m := &p.sides[dir]
	if size > m.unread {
		*m = side{lost: true}
		return
	}
	m.unread -= size
	m.transfer.lose(s, size)
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, _ []byte) {
	p.files.abandon(s, dir)
}
