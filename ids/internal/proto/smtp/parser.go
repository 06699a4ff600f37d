package smtp

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A parser reads one connection.
type parser struct {
	scanned   [2]int
	tx        *app.Transaction
	message   app.File
	inData    bool
	chunk     int // bytes left of a BDAT chunk
	lastChunk bool
	wantsTLS  bool
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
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
			p.write(s, bytes.TrimPrefix(data[used:used+size], []byte(".")))
		}
		used += size
	}
	return used
}

func (p *parser) readCommand(s *app.Session, line []byte) {
	s.Boundary[app.ToServer] = true
	p.wantsTLS = app.HasPrefixFold(line, "STARTTLS")
	p.inData = app.HasPrefixFold(line, "DATA")
	if app.HasPrefixFold(line, "BDAT ") {
		size, last, _ := bytes.Cut(bytes.TrimSpace(line[len("BDAT "):]), []byte(" "))
		p.chunk, _ = strconv.Atoi(string(size))
		p.lastChunk = app.HasPrefixFold(last, "LAST")
		if p.lastChunk && p.chunk == 0 {
			p.finishMessage(s)
		}
	}
}

func (p *parser) readReply(s *app.Session, line []byte) {
	s.Boundary[app.ToClient] = true
	s.Switching = p.wantsTLS && bytes.HasPrefix(line, []byte("220"))
	if refused := bytes.HasPrefix(line, []byte("5")); refused && p.tx == nil {
		p.inData = false
	}
}

func (p *parser) readChunk(s *app.Session, data []byte) int {
	size := min(p.chunk, len(data))
	p.write(s, data[:size])
	p.chunk -= size
	if p.chunk == 0 && p.lastChunk {
		p.finishMessage(s)
	}
	return size
}

func (p *parser) write(s *app.Session, piece []byte) {
	if p.tx == nil {
		p.tx = s.BeginIn(app.ToServer)
		// Each attachment has its own limit, so rules get all of a message that is in the usual depth.
		s.OpenFile(&p.message, p.tx, app.ToServer, app.FileInfo{Split: messageParts, Window: limit.MaxStreamDepth})
	}
	p.message.Write(s, piece)
}

func (p *parser) finishMessage(s *app.Session) {
	if p.tx != nil {
		p.message.Close(s)
		s.Finish(p.tx, app.ToServer)
	}
	p.tx = nil
	p.inData = false
}

// Gap implements app.Parser.
func (p *parser) Gap(_ *app.Session, dir app.Direction, size int64) {
	p.scanned[dir] = 0
	if dir == app.ToServer {
		p.message.Gap(size)
	}
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, _ []byte) {
	if dir == app.ToServer {
		p.message.CutShort()
		p.finishMessage(s)
	}
}
