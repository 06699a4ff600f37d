package ldap

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// An exchange is a transaction that waits for its result.
type exchange struct {
	tx         *app.Transaction
	id         uint32
	responses  int
	asksForTLS bool
}

// A conversation pairs responses with their requests, on either transport.
type conversation struct {
	waiting      []exchange // oldest first
	mayHaveLayer bool       // messages may be signed or sealed from here on
	grantedTLS   bool
}

// read takes a message or its start, and an event to raise on it, which may be nil.
func (c *conversation) read(s *app.Session, dir app.Direction, found app.Cutting, event *app.Event) {
	s.AddFrame(pduFrame, dir, found.Message)
	m := open(found.Message)
	isMisplaced := m.operation.isRequest() != (dir == app.ToServer)
	switch {
	case isMisplaced:
		raiseAlone(s, dir, invalidData)
		return
	case found.IsWhole() && !m.isSound():
		event = invalidData
	case found.Size > s.Settings.Of(maxMessageSize):
		event = messageTooLarge
	}
	if dir == app.ToServer {
		c.readRequest(s, found, event)
	} else {
		c.readResponse(s, &m, found, event)
	}
}

func raiseAlone(s *app.Session, dir app.Direction, event *app.Event) {
	tx := s.BeginMessage(dir)
	tx.Raise(event, dir)
	s.Finish(tx, dir)
}

// keep adds a message to a transaction, and returns it in that memory.
func keep(tx *app.Transaction, dir app.Direction, found app.Cutting) message {
	data := tx.Keep(found.Message)
	tx.Add(messageBuffer, dir, data)
	if !found.IsWhole() {
		tx.LoseRest(dir)
	}
	return open(data)
}

func (c *conversation) readRequest(s *app.Session, found app.Cutting, event *app.Event) {
	if len(c.waiting) > min(s.Settings.Int(maxWaiting), mostWaiting) {
		s.Hits[limit.Transactions]++
		for _, e := range c.waiting {
			e.tx.Raise(tooManyTransactions, app.ToClient)
		}
		c.StopWaiting(s)
	}
	tx := s.Begin()
	m := keep(tx, app.ToServer, found)
	addRequestFields(s, tx, &m)
	if event != nil {
		tx.Raise(event, app.ToServer)
	}
	c.mayHaveLayer = c.mayHaveLayer || m.mayAddLayer()

	e := exchange{tx: tx, id: m.id, asksForTLS: m.asksForTLS()}
	if m.operation.role() == tells {
		e.finishReply(s)
		s.Finish(tx, app.ToServer)
		return
	}
	c.waiting = append(c.waiting, e)
	s.Boundary[app.ToServer] = true
}

func (c *conversation) readResponse(s *app.Session, m *message, found app.Cutting, event *app.Event) {
	at := slices.IndexFunc(c.waiting, func(e exchange) bool { return e.id == m.id })
	if at < 0 {
		e := exchange{tx: s.BeginIn(app.ToClient)}
		e.addResponse(s, m.operation, found, event)
		if m.operation != extendedResponse { // which a server may send of its own accord
			e.tx.Raise(requestNotFound, app.ToClient)
		}
		e.finish(s)
		return
	}
	e := &c.waiting[at]
	e.addResponse(s, m.operation, found, event)
	if m.operation.role() != givesResult {
		return
	}
	if e.asksForTLS {
		result := m.outcome()
		c.grantedTLS = result.rest.OK() && result.code == success
	}
	e.finish(s)
	c.waiting = slices.Delete(c.waiting, at, at+1)
}

// addResponse counts all, and keeps the first few and the last.
func (e *exchange) addResponse(s *app.Session, o operation, found app.Cutting, event *app.Event) {
	if event != nil {
		e.tx.Raise(event, app.ToClient)
	}
	e.responses++
	isTooMany := e.responses > s.Settings.Int(maxResponses)
	if isTooMany {
		e.tx.Raise(tooManyResponses, app.ToClient)
		e.tx.LoseRest(app.ToClient)
	}
	if !isTooMany || o.role() == givesResult {
		m := keep(e.tx, app.ToClient, found)
		addResponseFields(s, e.tx, &m)
	}
	s.Boundary[app.ToClient] = true
}

// finish ends the request too, which has stayed open for the events of its responses.
func (e *exchange) finish(s *app.Session) {
	e.tx.EchoEvents(app.ToClient)
	s.Finish(e.tx, app.ToServer)
	e.finishReply(s)
}

func (e *exchange) finishReply(s *app.Session) {
	e.tx.EchoEvents(app.ToServer)
	e.tx.AddNumber(countNumber, app.ToClient, uint64(e.responses))
	s.Finish(e.tx, app.ToClient)
}

// StopWaiting implements app.Waiter.
func (c *conversation) StopWaiting(s *app.Session) bool {
	hadAny := len(c.waiting) > 0
	for _, e := range c.waiting {
		e.finish(s)
	}
	c.waiting = nil
	return hadAny
}
