package pop3

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
)

// A parser reads one connection.
type parser struct {
	lines        [2]app.LineCutter
	backlog      app.Backlog[outcome]
	challenged   bool // so the client's next line is no command
	flooded      bool // too many commands have had no reply
	owesGreeting bool // to a client that did not wait for it

	// The reply whose lines are coming, if it has a transaction.
	reply app.Unanswered[outcome]
	kept  []byte
	mail  app.File
}

// Parse implements app.Parser.
func (p *parser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	line := p.lines[dir].Cut(data)
	p.readLine(s, dir, line)
	return len(line.Raw)
}

func (p *parser) readLine(s *app.Session, dir app.Direction, line app.TextLine) {
	switch {
	case len(line.Raw) == 0:
	case dir == app.ToClient && p.reply.Tx != nil:
		p.readFurtherLine(s, line)
	case !line.Starts:
		s.Hits[limit.Message]++
	case dir == app.ToServer:
		p.readCommand(s, line)
	default:
		p.readStatus(s, line)
	}
}

func (p *parser) readCommand(s *app.Session, line app.TextLine) {
	tx := s.Begin()
	if tx.ID == 0 {
		p.owesGreeting = app.Opens(line.Text, app.IsRequest, openingCommands...) == app.IsRequest
	}
	follows := nothing
	if p.challenged {
		tx.Add(commandBuffer, app.ToServer, secretLine)
	} else {
		follows = addCommand(tx, line)
	}
	p.challenged = false
	if p.backlog.Len() > maxUnanswered && !p.flooded {
		p.flooded = true
		tx.Raise(tooManyCommands, app.ToServer)
	}
	if p.backlog.Len() == app.MaxBacklog {
		p.backlog.Clear(s)
	}
	tx.EchoEvents(app.ToServer)
	s.Finish(tx, app.ToServer)
	p.backlog.Push(s, follows, tx)
}

// splitStatus returns an empty mark unless the line starts a reply.
func splitStatus(line []byte) (mark string, text []byte) {
	for _, mark := range [...]string{success, failure, challenge} {
		if app.HasPrefixFold(line, mark) {
			return mark, bytes.TrimPrefix(line[len(mark):], []byte(" "))
		}
	}
	if string(line) == "+" {
		return challenge, nil
	}
	return "", nil
}

func (p *parser) readStatus(s *app.Session, line app.TextLine) {
	mark, _ := splitStatus(line.Text)
	if mark == "" { // as in the long reply to a command that is not known here
		s.NoteUnparsed(s.Protocol.Name)
		return
	}
	p.reply = app.Unanswered[outcome]{}
	if !p.owesGreeting {
		p.reply = p.backlog.Pop()
	}
	p.owesGreeting = false
	if p.reply.Tx == nil {
		p.reply.Tx = s.BeginIn(app.ToClient)
	}
	p.reply.Tx.AddCopy(statusBuffer, app.ToClient, line.Text)
	if len(line.Raw) > maxStatus {
		p.reply.Tx.Raise(replyTooLong, app.ToClient)
	}
	p.challenged = mark == challenge
	switch {
	case mark != success || p.reply.Kind == nothing:
		p.endReply(s)
	case p.reply.Kind == tls:
		p.endReply(s)
		s.Switching = true
	case p.reply.Kind != listing:
		s.OpenFile(&p.mail, p.reply.Tx, app.ToClient, app.FileInfo{Split: splitMail, Window: mimeparts.Window(s.Settings)})
	}
}

var splitMail = mimeparts.Message(mimeEvents)

func (p *parser) readFurtherLine(s *app.Session, line app.TextLine) {
	if line.Starts && string(line.Text) == "." {
		p.endReply(s)
		return
	}
	if line.Starts {
		line.Raw = bytes.TrimPrefix(line.Raw, []byte("."))
	}
	p.mail.Write(s, line.Raw)
	if p.reply.Kind != mail && len(p.kept) < limit.MaxBody {
		p.kept = p.reply.Tx.Grow(p.kept, line.Raw)
	}
}

func (p *parser) endReply(s *app.Session) {
	tx := p.reply.Tx
	if tx == nil {
		return
	}
	if p.kept != nil {
		tx.Add(linesBuffer, app.ToClient, p.kept)
	}
	if p.reply.Kind == mailStart {
		p.mail.CutShort()
	}
	p.mail.Close(s)
	s.Finish(tx, app.ToClient)
	p.reply.Tx, p.kept = nil, nil
}

// StopWaiting implements app.Waiter.
func (p *parser) StopWaiting(s *app.Session) bool { return p.backlog.StopWaiting(s) }

// Gap implements app.Parser. A hole in a long reply is passed over. Any other may have taken whole replies.
func (p *parser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	line := p.lines[dir].Rest(rest)
	switch {
	case dir == app.ToServer:
	case p.reply.Tx != nil:
		p.readLine(s, dir, line)
		p.mail.Gap(size - int64(len(rest)))
	default:
		p.backlog.Clear(s)
	}
}

// End implements app.Parser.
func (p *parser) End(s *app.Session, dir app.Direction, rest []byte) {
	p.readLine(s, dir, p.lines[dir].Rest(rest))
	if dir == app.ToClient {
		p.mail.CutShort()
		p.endReply(s)
	}
}
