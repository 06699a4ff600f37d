package tftp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// longestRequest is how much of one is kept for its transfer. The standard allows 512 bytes.
const longestRequest = 1024

// A parser reads the flow of a request, or the one that its server opens in answer.
type parser struct {
	transfer
	isUnproven bool // the flow was expected, and may yet be another that only has the same port
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	switch o := opcodeOf(data); {
	case p.isUnproven && (o == 0 || o.isRequest()):
		s.NoteUnparsed("tftp") // the next datagram is probed
		s.Switching = true
	case o.isRequest():
		p.readRequest(s, dir, data)
	case o == dataBlock && p.request != nil && dir == p.dir:
		p.readBlock(s, data)
	case o == agreedOptions:
		p.agreeOn(agreedBlockSize(data))
	case o == failure:
		p.end(s)
	case o != acknowledgment: // junk, or a block of no known file
		s.NoteUnparsed("tftp")
	}
	p.isUnproven = false
	return len(data)
}

func (p *parser) readRequest(s *app.Session, dir app.Direction, data []byte) {
	tx := s.BeginMessage(dir)
	tx.AddCopy(requestBuffer, dir, data)
	if !hasKnownMode(data) {
		tx.LeaveUnlogged()
		s.NoteUnparsed("tftp")
	}
	s.Finish(tx, dir)

	if len(data) > longestRequest {
		s.Hits[limit.Message]++
		data = data[:longestRequest]
	}
	isRepeated := !p.isOver && bytes.Equal(data, p.request)
	if !isRepeated {
		p.end(s)
		p.transfer = newTransfer(bytes.Clone(data), dir)
	}
	// The server opens the new flow, so there the client's packets go "to the client".
	answer := &parser{transfer: newTransfer(p.request, app.ToClient), isUnproven: true}
	s.Expected = &app.Expectation{Answers: true, Protocol: s.Protocol, Parser: answer}
}

// Gap implements app.Parser.
func (*parser) Gap(*app.Session, app.Direction, int64, []byte) {}

// End implements app.Parser.
func (p *parser) End(s *app.Session, _ app.Direction, _ []byte) { p.end(s) }
