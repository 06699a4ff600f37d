package ftp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const (
	codeSize = 3

	ready                       = "220"
	enteringPassiveMode         = "227"
	enteringExtendedPassiveMode = "229"
	securityAccepted            = "234"
)

// A reply is all that a server says to one command: any preliminary replies, and the final one.
type reply struct {
	app.Unanswered[verb]
	awaited       [codeSize]byte // the code that will end a reply of several lines; zero outside one
	lines         int
	preliminaries int
	hasPort       bool
}

// splitReply returns a line's code, if it has one, and whether more lines are to follow. The text of such a line keeps
// the code, as in Suricata.
func splitReply(line []byte) (code, text []byte, goesOn bool) {
	line = bytes.TrimRight(line, blanks)
	if len(line) < codeSize || len(bytes.Trim(line[:codeSize], "0123456789")) > 0 {
		return nil, line, false
	}
	code, rest := line[:codeSize], line[codeSize:]
	switch {
	case len(rest) == 0:
		return code, rest, false
	case rest[0] == ' ':
		return code, rest[1:], false
	case rest[0] == '-':
		return code, line, true
	}
	return nil, line, false
}

func (c *controlParser) readReply(s *app.Session, line []byte, isTooLong bool) {
	r := &c.reply
	isGreeting := !c.greeted && bytes.HasPrefix(line, []byte(ready))
	c.greeted = true
	if r.Tx == nil && !isGreeting {
		r.Unanswered = c.backlog.Pop()
	}
	if r.Tx == nil {
		r.Tx = s.BeginIn(app.ToClient)
		r.Kind = noCommand
	}
	if isTooLong {
		r.Tx.Raise(replyTooLong, app.ToClient)
	}
	code, text, goesOn := splitReply(line)
	if !r.isLastLine(code, goesOn) {
		r.add(s, nil, bytes.TrimRight(line, blanks))
		c.noteOffer(s, code, text)
		return
	}
	r.add(s, code, text)
	c.noteOffer(s, code, text)
	if code[0] == '1' {
		r.preliminaries++
		if r.preliminaries > maxPreliminaries {
			r.Tx.Raise(tooManyPreliminaries, app.ToClient)
		}
		return
	}
	s.Switching = string(code) == securityAccepted && (r.Kind == auth || r.Kind == noCommand)
	c.conclude(s, true)
}

// isLastLine follows a reply of several lines, which only the code that began it can end.
func (r *reply) isLastLine(code []byte, goesOn bool) bool {
	isInside := r.awaited != [codeSize]byte{}
	switch {
	case code == nil, isInside && [codeSize]byte(code) != r.awaited:
		return false
	case goesOn:
		r.awaited = [codeSize]byte(code)
		return false
	}
	r.awaited = [codeSize]byte{}
	return true
}

func (r *reply) add(s *app.Session, code, text []byte) {
	r.lines++
	if r.lines > limit.MaxHeaders {
		s.Hits[limit.Message]++
		return
	}
	if code != nil {
		r.Tx.AddCopy(codeBuffer, app.ToClient, code)
	}
	if len(text) > 0 {
		r.Tx.AddCopy(replyBuffer, app.ToClient, text)
	}
}

// noteOffer takes a passive port from any line, whichever command it seems to answer, so that no confusion hides a file.
func (c *controlParser) noteOffer(s *app.Session, code, text []byte) {
	var offered endpoint
	switch string(code) {
	case enteringPassiveMode:
		offered = plainEndpoint(text)
	case enteringExtendedPassiveMode:
		offered = offeredEndpoint(text)
	}
	if offered.port == 0 {
		return
	}
	c.dataPort = offered.port
	c.active = false
	c.negotiated = c.negotiated || c.transfer == nil
	c.announce(s)
	r := &c.reply
	if r.Kind.isPassive() && !r.hasPort {
		r.hasPort = true
		addPort(r.Tx, app.ToServer, uint64(offered.port), passiveMode)
	}
}

// conclude tells rules what came of the command in hand, if there is one.
func (c *controlParser) conclude(s *app.Session, isAnswered bool) {
	tx := c.reply.Tx
	if tx != nil && c.reply.Kind != noCommand {
		dataPort, hasPort := tx.Fields.Number(portNumber, app.ToServer)
		mode, _ := tx.Fields.Number(modeNumber, app.ToServer)
		if hasPort && isAnswered {
			addPort(tx, app.ToClient, dataPort, mode)
		}
		tx.AddNumber(answeredNumber, app.ToClient, app.OneIf(isAnswered))
	}
	c.endReply(s)
}

func (c *controlParser) endReply(s *app.Session) {
	if tx := c.reply.Tx; tx != nil {
		s.Finish(tx, app.ToServer)
		s.Finish(tx, app.ToClient)
	}
	c.reply = reply{}
}
