package mqtt

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// maxWaiting is how many transactions wait for an acknowledgment. Older ones are finished, and only their keys stay.
const maxWaiting = limit.MaxTransactions / 2

// A key tells which packet an acknowledgment is for. Each end numbers its own.
type key struct {
	id   uint16
	kind kind
	dir  app.Direction
}

// An exchange is a packet with its acknowledgments so far.
type exchange struct {
	key
	awaitsAck bool
	packets   uint16
	tx        *app.Transaction // nil once it has stopped waiting
}

// A conversation pairs packets into transactions.
type conversation struct {
	version   uint8
	connected bool // a CONNECT has had its answer
	hasMissed bool // some packets, so none can be accused of following nothing

	unacknowledged []exchange // oldest first
}

// read takes the start of a packet. For a PUBLISH, it returns the exchange and the start of the message, and the
// caller must settle it.
func (c *conversation) read(s *app.Session, dir app.Direction, data []byte) (long exchange, message []byte) {
	p := decode(data, c.version)
	if p.kind == connect && p.protocol != nil {
		c.version = p.version
	}
	asked, missing := acknowledged(&p, dir)
	at := -1
	if missing != nil && p.isSound {
		at = slices.IndexFunc(c.unacknowledged, func(e exchange) bool { return e.key == asked })
	}
	if at >= 0 {
		c.acknowledge(s, at, dir, p.kind, data)
		return exchange{}, nil
	}
	tx := c.begin(s, dir)
	p = addPacket(s, tx, dir, data, c.version)
	c.judge(tx, dir, &p, missing)
	e := exchange{key: key{p.id, p.kind, dir}, awaitsAck: awaitsAck(&p), packets: 1, tx: tx}
	if p.kind == publish {
		return e, p.message
	}
	c.settle(s, e)
	return exchange{}, nil
}

func (c *conversation) begin(s *app.Session, dir app.Direction) *app.Transaction {
	tx := s.BeginMessage(dir)
	tx.AddNumber(versionNumber, dir, uint64(c.version))
	s.Boundary[dir] = true
	return tx
}

// acknowledged returns what a packet acknowledges, and the event for when that was never sent. It is nil for other packets.
func acknowledged(p *packet, dir app.Direction) (asked key, missing *app.Event) {
	switch p.kind {
	case connectAck:
		return key{0, connect, dir.Other()}, missingConnect
	case publishAck, publishReceived, publishComplete:
		return key{p.id, publish, dir.Other()}, missingPublish
	case publishRelease:
		return key{p.id, publish, dir}, missingPublish
	case subscribeAck:
		return key{p.id, subscribe, dir.Other()}, missingSubscribe
	case unsubscribeAck:
		return key{p.id, unsubscribe, dir.Other()}, missingUnsubscribe
	default:
		return key{}, nil
	}
}

func awaitsAck(p *packet) bool {
	switch p.kind {
	case connect:
		return true
	case publish, subscribe, unsubscribe:
		return p.hasID && p.qos() <= maxQoS
	default:
		return false
	}
}

// judge raises the events of a packet that opens a transaction.
func (c *conversation) judge(tx *app.Transaction, dir app.Direction, p *packet, missing *app.Event) {
	raiseIf := func(isSo bool, event *app.Event) {
		if isSo {
			tx.Raise(event, dir)
		}
	}
	isMalformed := !p.isSound && !p.isCut
	raiseIf(isMalformed, malformed)
	raiseIf(isMalformed && p.kind == publish && p.topic != nil && p.qos() > 0 && !p.hasID, missingID)
	raiseIf(p.kind == unassigned, unassignedType)
	raiseIf(p.qos() > maxQoS && (p.kind == publish || p.kind == subscribe || p.kind == unsubscribe), invalidQoS)
	raiseIf(p.kind == connect && c.connected, doubleConnect)
	if p.isSound && !c.hasMissed {
		raiseIf(missing != nil, missing)
		raiseIf(!c.connected && p.kind > connectAck, unintroduced)
	}
}

// settle finishes an exchange, or lets it wait.
func (c *conversation) settle(s *app.Session, e exchange) {
	if !e.awaitsAck {
		s.Finish(e.tx, e.dir)
		return
	}
	if len(c.unacknowledged) >= maxUnacknowledged {
		e.tx.Raise(tooManyTransactions, e.dir)
		c.remove(s, 0)
		c.hasMissed = true
	}
	c.unacknowledged = append(c.unacknowledged, e)
	if older := len(c.unacknowledged) - 1 - maxWaiting; older >= 0 && c.unacknowledged[older].stopWaiting(s) {
		s.Hits[limit.Transactions]++
	}
}

func (c *conversation) acknowledge(s *app.Session, at int, dir app.Direction, k kind, data []byte) {
	e := &c.unacknowledged[at]
	isLast := k != publishReceived && k != publishRelease
	c.connected = c.connected || k == connectAck
	switch {
	case e.tx == nil:
		tx := c.begin(s, dir)
		addPacket(s, tx, dir, data, c.version)
		s.Finish(tx, dir)
	case e.packets >= maxPackets && !isLast:
		e.tx.Raise(tooManyMessages, e.dir)
	default:
		e.packets++
		addPacket(s, e.tx, e.dir, data, c.version)
	}
	if isLast {
		c.remove(s, at)
	}
}

func (c *conversation) remove(s *app.Session, at int) {
	c.unacknowledged[at].stopWaiting(s)
	c.unacknowledged = slices.Delete(c.unacknowledged, at, at+1)
}

func (e *exchange) stopWaiting(s *app.Session) (wasWaiting bool) {
	if e.tx == nil {
		return false
	}
	s.Finish(e.tx, e.dir)
	e.tx = nil
	return true
}

// StopWaiting implements app.Waiter.
func (c *conversation) StopWaiting(s *app.Session) (hadAny bool) {
	for i := max(len(c.unacknowledged)-maxWaiting, 0); i < len(c.unacknowledged); i++ {
		hadAny = c.unacknowledged[i].stopWaiting(s) || hadAny
	}
	return hadAny
}

// raiseAlone gives an event a transaction, for want of a packet.
func raiseAlone(s *app.Session, dir app.Direction, event *app.Event) {
	tx := s.BeginMessage(dir)
	tx.Raise(event, dir)
	s.Finish(tx, dir)
}
