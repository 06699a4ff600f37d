package smtp

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A request is a command, or the end of a mail, as far as its reply matters.
type request uint8

const (
	noRequest request = iota
	otherRequest
	dataRequest
	chunkRequest
	tlsRequest
)

// A parser reads one connection.
type parser struct {
	lines   [2]app.LineCutter
	backlog app.Backlog[request] // the request that ends a transaction has it
	helo    []byte
	greeted bool
	garbled bool // the server has said something that is no reply

	envelope
	transfer
}

// An envelope is the transaction that the client is still adding to, if there is one.
type envelope struct {
	tx            *app.Transaction
	hasSender     bool
	hasMail       bool
	recipients    int
	recipientSize int
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	switch {
	case dir == app.ToServer && p.chunk > 0:
		return p.readChunk(s, data)
	case dir == app.ToServer && p.isOpen:
		return p.readMail(s, data)
	}
	line := p.lines[dir].Cut(data)
	p.readLine(s, dir, line, len(line.Raw))
	return len(line.Raw)
}

// readLine takes a command or a reply that ends at an offset in the data of Parse.
func (p *parser) readLine(s *app.Session, dir app.Direction, line app.TextLine, end int) {
	if !line.Starts || len(line.Raw) == 0 {
		return
	}
	s.Boundary[dir] = dir == app.ToServer || p.backlog.Len() > 0 // as in Suricata, what comes unasked waits for more
	if dir == app.ToServer {
		// Suricata has each command as two frames, with its line end and without, and rules are written for either.
		s.AddFrame(commandFrame, dir, line.Raw)
		s.AddFrame(commandFrame, dir, line.Text)
		p.readCommand(s, line, end)
		return
	}
	s.AddFrame(replyFrame, dir, line.Raw)
	p.judgeSize(s, dir, line)
	p.readReply(s, line.Text)
}

func (p *parser) judgeSize(s *app.Session, dir app.Direction, line app.TextLine) {
	if len(line.Raw) >= longLine {
		p.raise(s, lineIsLong, dir)
	}
	if !line.Ends {
		s.Hits[limit.Message]++
		p.raise(s, [...]*app.Event{app.ToServer: commandTooLong, app.ToClient: replyTooLong}[dir], dir)
	}
}

// note gives an event to the transaction in hand. Rules see it in both directions.
func (p *parser) note(event *app.Event, dir app.Direction) {
	p.tx.Raise(event, dir)
	p.tx.EchoEvents(dir)
}

// raise gives an event to the transaction in hand, or else one of its own.
func (p *parser) raise(s *app.Session, event *app.Event, dir app.Direction) {
	if p.tx != nil {
		p.note(event, dir)
		return
	}
	tx := s.BeginMessage(dir)
	tx.Raise(event, dir)
	s.Finish(tx, dir)
}

// begin opens a transaction, unless one is in hand.
func (p *parser) begin(s *app.Session) {
	if p.tx != nil {
		return
	}
	p.tx = s.Begin()
	if p.helo != nil {
		p.tx.AddCopy(heloBuffer, app.ToServer, p.helo)
	}
}

// conclude ends the client's part of the transaction in hand, if there is one, and returns it.
func (p *parser) conclude(s *app.Session) *app.Transaction {
	tx := p.tx
	if tx != nil {
		p.mail.Close(s)
		tx.EchoEvents(app.ToServer)
		s.Finish(tx, app.ToServer)
	}
	p.envelope = envelope{}
	p.transfer = transfer{}
	return tx
}

// await notes a request, with the transaction that its reply will end, if any.
func (p *parser) await(s *app.Session, kind request, tx *app.Transaction) {
	if p.backlog.Len() == app.MaxBacklog {
		s.Hits[limit.Transactions]++
		p.raise(s, unmatchedReply, app.ToClient)
		p.backlog.Clear(s)
	}
	p.backlog.Push(s, kind, tx)
}

// checkTurn is for before a request. After some commands a client must wait for the reply.
func (p *parser) checkTurn(s *app.Session) {
	if last := p.lastUnanswered(); last == dataRequest || last == tlsRequest {
		p.raise(s, invalidPipelining, app.ToServer)
	}
}

func (p *parser) lastUnanswered() request {
	if p.backlog.Len() == 0 {
		return noRequest
	}
	return p.backlog.All()[p.backlog.Len()-1].Kind
}

// StopWaiting implements app.Waiter.
func (p *parser) StopWaiting(s *app.Session) bool { return p.backlog.StopWaiting(s) }

// Gap implements app.Parser.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	line := p.lines[dir].Rest(rest)
	p.greeted = true // for all that is known
	if dir == app.ToClient {
		p.backlog.Clear(s)
		return
	}
	p.skip(s, line, size-int64(len(rest)))
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, rest []byte) {
	line := p.lines[dir].Rest(rest)
	switch {
	case dir == app.ToServer && p.isOpen:
		p.writeLine(s, line)
	case dir == app.ToServer || len(rest) >= longLine:
		p.readLine(s, dir, line, len(rest))
	}
	if dir == app.ToServer && p.mail.IsOpen() {
		p.dropMail(s)
		p.await(s, otherRequest, p.conclude(s))
	}
}
