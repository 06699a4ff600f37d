package smtp

import (
	"slices"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Replies.
const (
	ready        = 220
	sendMail     = 354
	firstSuccess = 200
	firstFailure = 400
	lastFailure  = 599
)

// splitReply returns a code of 0 if the line has none.
func splitReply(line []byte) (code int, goesOn bool) {
	const codeSize = 3
	code, err := strconv.Atoi(string(line[:min(len(line), codeSize)]))
	if err != nil || code < firstSuccess || code > lastFailure {
		return 0, false
	}
	return code, len(line) > codeSize && line[codeSize] == '-'
}

func (p *parser) readReply(s *app.Session, line []byte) {
	code, goesOn := splitReply(line)
	if code == 0 && !p.garbled {
		p.garbled = true
		p.raise(s, invalidReply, app.ToClient)
	}
	if code == 0 || goesOn {
		return
	}
	isGreeting := !p.greeted && code == ready && (p.backlog.Len() == 0 || p.backlog.All()[0].Kind != tlsRequest)
	p.greeted = true
	switch {
	case isGreeting:
	case code == sendMail:
		p.acceptData(s)
	case code == ready && p.lastUnanswered() == tlsRequest:
		p.acceptTLS(s)
	default:
		p.answer(s, code)
	}
}

// pop takes out the oldest request, and ends its transaction.
func (p *parser) pop(s *app.Session) request {
	oldest := p.backlog.Pop()
	if oldest.Tx != nil {
		s.Finish(oldest.Tx, app.ToClient)
	}
	return oldest.Kind
}

// acceptData takes the server's word that a mail follows, whatever the client seemed to be waiting for.
func (p *parser) acceptData(s *app.Session) {
	kind := p.pop(s)
	for kind != dataRequest && kind != noRequest {
		kind = p.pop(s)
	}
	if kind == noRequest && !p.isOpen && p.chunk == 0 {
		p.begin(s)
		p.open(s, 0)
	}
	if p.isOpen {
		p.tx.Reach(app.ToClient, inData)
	}
}

func (p *parser) acceptTLS(s *app.Session) {
	earlier := p.backlog.All()[:p.backlog.Len()-1]
	if slices.ContainsFunc(earlier, func(r app.Unanswered[request]) bool { return r.Kind == tlsRequest }) {
		p.raise(s, switchedTwice, app.ToClient)
	}
	s.Switching = true
}

func (p *parser) answer(s *app.Session, code int) {
	if p.mayHaveEnded && p.backlog.Len() == 0 {
		p.endMail(s, 0)
	}
	switch p.pop(s) {
	case noRequest:
		p.chunkAnswered = p.chunk > 0
	case tlsRequest:
		s.Switching = code == ready
		if !s.Switching {
			p.raise(s, tlsRefused, app.ToClient)
		}
	case dataRequest:
		p.raise(s, dataRefused, app.ToClient)
		if code >= firstFailure && p.isOpen && p.backlog.Len() == 0 {
			p.isOpen = false
			p.mayHaveEnded = false
			p.dropMail(s)
			s.CloseFrame(dataFrame, app.ToServer, 0)
		}
	case chunkRequest:
		if p.hasMail {
			p.tx.Reach(app.ToClient, inData)
		}
		if code >= firstFailure && p.chunk == 0 && p.backlog.Len() == 0 {
			p.dropMail(s)
		}
	}
}
