// Package smtp follows an SMTP conversation to its switch to TLS, and takes the attachments out of
// each message.
package smtp

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A Parser reads one connection. Each message is a transaction.
type Parser struct {
	scanned   [2]int
	tx        *app.Transaction
	message   []byte // bounded by the stream's depth
	inData    bool
	chunk     int // bytes left of a BDAT chunk
	lastChunk bool
	wantsTLS  bool
}

// New returns a parser for a connection.
func New() app.Parser { return &Parser{} }

// Parse implements app.Parser.
func (p *Parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	for used < len(data) && !s.Switching {
		if dir == app.ToServer && p.chunk > 0 {
			used += p.readChunk(s, data[used:])
			continue
		}
		line, size := s.Line(data[used:], &p.scanned[dir])
		switch {
		case size == 0:
			return used
		case dir == app.ToClient:
			p.readReply(s, line)
		case !p.inData:
			p.readCommand(s, line)
		case string(line) == ".":
			p.finishMessage(s)
		default:
			p.gather(s, bytes.TrimPrefix(data[used:used+size], []byte(".")))
		}
		used += size
	}
	return used
}

func (p *Parser) readCommand(s *app.Session, line []byte) {
	s.Boundary[app.ToServer] = true
	p.wantsTLS = app.HasPrefixFold(line, "STARTTLS")
	p.inData = app.HasPrefixFold(line, "DATA")
	if app.HasPrefixFold(line, "BDAT ") {
		size, last, _ := bytes.Cut(bytes.TrimSpace(line[len("BDAT "):]), []byte(" "))
		p.chunk, _ = strconv.Atoi(string(size))
		if p.lastChunk = app.HasPrefixFold(last, "LAST"); p.lastChunk && p.chunk == 0 {
			p.finishMessage(s)
		}
	}
}

func (p *Parser) readReply(s *app.Session, line []byte) {
	s.Boundary[app.ToClient] = true
	s.Switching = p.wantsTLS && bytes.HasPrefix(line, []byte("220"))
	if refused := bytes.HasPrefix(line, []byte("5")); refused && p.tx == nil {
		p.inData = false
	}
}

func (p *Parser) readChunk(s *app.Session, data []byte) int {
	size := min(p.chunk, len(data))
	p.gather(s, data[:size])
	if p.chunk -= size; p.chunk == 0 && p.lastChunk {
		p.finishMessage(s)
	}
	return size
}

func (p *Parser) gather(s *app.Session, piece []byte) {
	if p.tx == nil {
		p.tx = s.Begin()
		p.tx.Complete[app.ToClient] = true
	}
	p.message = p.tx.Grow(p.message, piece)
}

func (p *Parser) finishMessage(s *app.Session) {
	if p.tx != nil {
		addAttachments(s, p.tx, p.message)
		s.Finish(p.tx, app.ToServer)
	}
	p.tx, p.message, p.inData = nil, nil, false
}

// Gap implements app.Parser.
func (p *Parser) Gap(_ *app.Session, dir app.Direction, _ int64) { p.scanned[dir] = 0 }

// End implements app.Parser.
func (p *Parser) End(s *app.Session, dir app.Direction, _ []byte) {
	if dir == app.ToServer {
		p.finishMessage(s)
	}
}
