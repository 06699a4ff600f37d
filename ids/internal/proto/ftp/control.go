package ftp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A controlParser reads a control connection.
type controlParser struct {
	lines   [2]app.LineCutter
	backlog app.Backlog[verb]
	reply   reply // in hand, if it has a transaction
	greeted bool
	bounced bool // in the last line
	flooded bool // too many commands have had no reply

	// The next data connection.
	dataPort   uint16
	active     bool        // the server opens it
	negotiated bool        // a port was named or asked for, and no transfer has used it
	transfer   *dataParser // that waits for the port
}

// Parse implements app.Parser.
func (c *controlParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	line := c.lines[dir].Cut(data)
	c.readLine(s, dir, line)

	// Suricata inspects this stream by size, and the number of alerts depends on that. But rules for a bounce read its line too.
	s.Boundary[dir] = c.bounced
	c.bounced = false
	return len(line.Raw)
}

func (c *controlParser) readLine(s *app.Session, dir app.Direction, line app.TextLine) {
	if !line.Starts || len(line.Text) == 0 {
		return
	}
	if !line.Ends {
		s.Hits[limit.Message]++
	}
	isTooLong := len(line.Raw) >= s.Settings.Int(lineLimit)
	if dir == app.ToServer {
		c.readCommand(s, line.Text, isTooLong)
	} else {
		c.readReply(s, line.Text, isTooLong)
	}
}

func (c *controlParser) readCommand(s *app.Session, line []byte, isTooLong bool) {
	name, argument := splitCommand(line)
	if len(name) == 0 && !isTooLong {
		return
	}
	tx := s.Begin()
	name = keepInCapitals(tx, name)
	tx.Add(commandBuffer, app.ToServer, name)
	if len(argument) > 0 {
		tx.AddCopy(argumentBuffer, app.ToServer, argument)
	}
	if isTooLong {
		tx.Raise(commandTooLong, app.ToServer)
	}
	v := verbOf(name)
	switch {
	case v == port:
		c.offerPort(s, tx, plainEndpoint(argument))
	case v == extendedPort:
		c.offerPort(s, tx, extendedEndpoint(argument))
	case v.isPassive():
		c.negotiate(0, false)
	case v.isTransfer():
		c.requestTransfer(s, tx, v, argument)
	}
	c.await(s, tx, v)
}

func (c *controlParser) await(s *app.Session, tx *app.Transaction, v verb) {
	if c.backlog.Len() > maxUnanswered && !c.flooded {
		c.flooded = true
		tx.Raise(tooManyCommands, app.ToServer)
	}
	if c.backlog.Len() == app.MaxBacklog {
		c.backlog.Clear(s)
	}
	tx.EchoEvents(app.ToServer)
	if !v.isPassive() { // whose port the reply adds to both directions
		s.Finish(tx, app.ToServer)
	}
	c.backlog.Push(s, v, tx)
}

func (c *controlParser) negotiate(dataPort uint16, active bool) {
	c.dataPort = dataPort
	c.active = active
	c.negotiated = true
	c.transfer = nil
}

func (c *controlParser) offerPort(s *app.Session, tx *app.Transaction, to endpoint) {
	c.noteBounce(s, tx, to)
	if to.port != 0 {
		c.negotiate(to.port, true)
		addPort(tx, app.ToServer, uint64(to.port), activeMode)
	}
}

func addPort(tx *app.Transaction, dir app.Direction, dataPort, mode uint64) {
	tx.AddNumber(portNumber, dir, dataPort)
	tx.AddNumber(modeNumber, dir, mode)
}

// requestTransfer expects one also on a port that has been used, since a server that refused the last may keep it open.
func (c *controlParser) requestTransfer(s *app.Session, tx *app.Transaction, v verb, name []byte) {
	if v.carriesFile() && v != storeUnique && len(name) == 0 {
		tx.Raise(fileWithoutName, app.ToServer)
		return
	}
	if !c.negotiated {
		tx.Raise(fileBeforePort, app.ToServer)
	}
	c.negotiated = false
	c.transfer = &dataParser{verb: v, name: bytes.Clone(name[:min(len(name), maxFileName)])}
	c.announce(s)
}

// announce waits for both the port and the command. A client that does not wait for replies sends them the other way round.
func (c *controlParser) announce(s *app.Session) {
	if c.transfer == nil || c.dataPort == 0 {
		return
	}
	c.transfer.dir = app.ToClient
	if c.transfer.verb.isUpload() != c.active { // the sender is the one who connects
		c.transfer.dir = app.ToServer
	}
	s.Expected = &app.Expectation{Port: c.dataPort, Protocol: DataProtocol, Parser: c.transfer}
	c.transfer = nil
}

// StopWaiting implements app.Waiter.
func (c *controlParser) StopWaiting(s *app.Session) bool { return c.backlog.StopWaiting(s) }

// Gap implements app.Parser. What was lost may have named a port, or answered any command.
func (c *controlParser) Gap(s *app.Session, dir app.Direction, _ int64, rest []byte) {
	c.readLine(s, dir, c.lines[dir].Rest(rest))
	c.negotiated = true
	if dir == app.ToClient {
		c.endReply(s)
		c.backlog.Clear(s)
	}
}

// End implements app.Parser.
func (c *controlParser) End(s *app.Session, dir app.Direction, rest []byte) {
	c.readLine(s, dir, c.lines[dir].Rest(rest))
	if dir == app.ToServer {
		return
	}
	c.conclude(s, false)
	for c.backlog.Len() > 0 {
		c.reply.Unanswered = c.backlog.Pop()
		c.conclude(s, false)
	}
}
