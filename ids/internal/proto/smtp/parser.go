package smtp

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
	"github.com/pinspot/pinspot/ids/internal/setting"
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

	midLine      bool // the start of the line in hand has been written
	afterCRLF    bool // the line before it had the proper end
	mayHaveEnded bool // at a dot with other line ends, on which servers differ
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	for used < len(data) && !s.Switching {
		if dir == app.ToServer && p.chunk > 0 {
			used += p.readChunk(s, data[used:])
			continue
		}
		held := data[used:min(len(data), used+limit.MaxMessage)]
		line, size := s.Line(held, &p.scanned[dir])
		switch {
		case size == 0 && len(held) < limit.MaxMessage:
			return used
		case size == 0:
			size = len(held)
			p.readLongLine(s, dir, held)
		case dir == app.ToClient:
			p.readReply(s, line)
		case !p.inData:
			p.readCommand(s, line)
		default:
			p.readMessageLine(s, line, held[:size])
		}
		used += size
		if s.Boundary[dir] {
			break
		}
	}
	return used
}

// readLongLine takes the start of a line that is too long to wait for.
func (p *parser) readLongLine(s *app.Session, dir app.Direction, start []byte) {
	p.scanned[dir] = 0
	if dir == app.ToClient || !p.inData {
		s.Hits[limit.Message]++
		return
	}
	p.write(s, start)
	p.midLine = true
}

func (p *parser) readMessageLine(s *app.Session, line, whole []byte) {
	isDot := string(line) == "." && !p.midLine
	hasCRLF := len(whole)-len(line) == len("\r\n")
	switch {
	case isDot && hasCRLF && p.afterCRLF:
		p.finishMessage(s)
	case p.mayHaveEnded && app.Opens(line, app.IsRequest, "MAIL FROM", "RSET", "QUIT") == app.IsRequest:
		p.finishMessage(s)
		p.readCommand(s, line)
	case p.midLine:
		p.write(s, whole)
	default:
		p.write(s, bytes.TrimPrefix(whole, []byte(".")))
	}
	p.mayHaveEnded = isDot && p.inData
	if p.mayHaveEnded {
		p.tx.Raise(oddEndOfData, app.ToServer)
	}
	p.afterCRLF = hasCRLF
	p.midLine = false
}

func (p *parser) readCommand(s *app.Session, line []byte) {
	s.Boundary[app.ToServer] = true
	p.wantsTLS = app.HasPrefixFold(line, "STARTTLS")
	p.inData = app.HasPrefixFold(line, "DATA")
	p.afterCRLF = true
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
	if p.mayHaveEnded && !bytes.HasPrefix(line, []byte("354")) {
		p.finishMessage(s)
	}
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
		// Each attachment has its own limit, so rules get all of a message that is within the depth.
		window := min(s.Settings.Int(setting.StreamDepth), limit.LargestBody)
		s.OpenFile(&p.message, p.tx, app.ToServer, app.FileInfo{Split: mimeparts.Message(mimeEvents), Limit: attachmentLimit, Window: window})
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
	p.mayHaveEnded = false
}

// Gap implements app.Parser.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	p.scanned[dir] = 0
	if dir == app.ToServer {
		p.writeRest(s, rest)
		p.message.Gap(size - int64(len(rest)))
		p.chunk = max(p.chunk-int(size), 0)
		p.afterCRLF = true // for all that is known
	}
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, rest []byte) {
	if dir == app.ToServer {
		p.writeRest(s, rest)
		p.message.CutShort()
		p.finishMessage(s)
	}
}

func (p *parser) writeRest(s *app.Session, rest []byte) {
	if p.inData && len(rest) > 0 {
		p.write(s, rest)
	}
}
