// Package audit holds the packets of a TCP connection to the rules of TCP, and raises an event for each breach.
//
// It only watches. Package flow follows a stream through all that some receiver might take, so it cannot say which
// packets a strict one would refuse. This package can, and costs nothing unless a rule or a log wants its events.
// Where the RFCs leave room, it draws the line where Suricata does, since rules count on that.
package audit

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A phase is the state of a connection, which is named after that of its server.
type phase uint8

const (
	unopened phase = iota
	synSent
	synReceived
	established
	closeWait // the client has sent the first FIN
	lastAck   // and the server the second
	finWait1  // the server has sent the first
	finWait2  // which is acknowledged
	timeWait  // and the client the second
	closed
)

// A Connection is what the audit knows of one. The zero value has seen no packet.
type Connection struct {
	Midstream bool // a packet after the SYN may open it
	OneSided  bool // the answer to its SYN may never be seen
	Lossy     bool // data has been missed, so the place of a reset cannot be known

	ends      [2]end
	phase     phase
	stamped   bool // both ends send timestamps
	joined    bool // after its handshake, so that its windows are not known
	confirmed bool // the server has gone on from its SYN
	opening   opening
	reset     *reset // the latest, until its sender goes on regardless

	// The packet in hand.
	segment
	self, peer *end
	events     *anomaly.Set
}

// An end is what one side has sent, and what the other has said of that.
type end struct {
	first, next seq // of its SYN, and after its furthest byte
	acked       seq
	settled     seq // what was acknowledged when it last sent, and is no longer compared with what it sends again
	edge        seq // up to which it may send
	window      seq // the latest that it was offered
	stamp       seq // the latest of its timestamps, or 0
	scale       uint8
	probing     bool // it has sent a byte into a closed window
}

// A reset is one that was believed.
type reset struct {
	from     app.Direction
	cutShort phase
}

// Check takes in a TCP packet and adds its events to a set. It reports whether the payload is meant as data.
func (c *Connection) Check(p *packet.Packet, dir app.Direction, events *anomaly.Set) (isData bool) {
	c.segment, c.events = segmentOf(p, dir), events
	c.self, c.peer = &c.ends[dir], &c.ends[dir.Other()]
	if !c.has(packet.ACK) && c.ack != 0 {
		c.raise(anomaly.BrokenAck)
	}
	if c.phase == unopened {
		c.open()
		return true
	}
	isIdle := c.isIdle()
	switch {
	case c.reset != nil && c.reset.from == dir && !c.has(packet.RST):
		isData = c.goOnAfterReset(isIdle)
	case !isIdle:
		isData = c.judge()
	}
	c.self.settled = c.self.acked
	return isData
}

func (c *Connection) raise(event anomaly.Event) { c.events.Add(event) }

// refuse raises the event for which a packet changes nothing, and returns false.
func (c *Connection) refuse(event anomaly.Event) bool {
	c.raise(event)
	return false
}

// isIdle reports whether a packet is one that any phase passes over.
func (c *Connection) isIdle() bool {
	self, peer := c.self, c.peer
	isPlain := !c.has(packet.SYN | packet.FIN | packet.RST)
	if isPlain && c.size <= 1 && c.seq == self.next-1 && c.ack == peer.acked { // it keeps the connection alive
		return true
	}
	peer.probing = peer.probing && c.ack == peer.next+1
	if isPlain && c.phase >= established {
		if c.shrinksWindowUnseen() {
			c.raise(anomaly.BadWindowUpdate)
			return true
		}
		if c.size == 0 && c.has(packet.ACK) && c.seq == self.next && c.ack.isBefore(peer.acked) { // a later one overtook it
			return true
		}
	}
	if c.size > 0 && c.phase > synSent && !self.acked.isBefore(c.end()) {
		c.raise(anomaly.SpuriousRetransmission)
		return !self.settled.isBefore(c.end())
	}
	return false
}

// shrinksWindowUnseen reports whether a packet from beyond all that was seen takes back more of a window than it
// acknowledges. That would blind an onlooker who believed it.
func (c *Connection) shrinksWindowUnseen() bool {
	const smallWindow, slack = 1024, 32
	self, peer := c.self, c.peer
	followsBothFins := c.size == 0 && c.seq == self.next+1 && c.ack == peer.next+1 && c.phase > established
	window := c.window << peer.scale
	if c.phase == closed || followsBothFins || window >= peer.window || !self.next.isBefore(c.seq) || !peer.next.isBefore(c.ack) {
		return false
	}
	explained := c.ack - peer.acked
	if window > smallWindow {
		explained += slack
	}
	return peer.window-window > max(c.size, explained)
}

// judge reports whether the packet is one that its receiver takes.
func (c *Connection) judge() bool {
	switch {
	case c.phase >= established && c.flags&(packet.FIN|packet.ACK|packet.RST) == packet.FIN:
		return c.refuse(anomaly.FinInvalidAck)
	case c.phase == closed:
		if c.has(packet.RST) && c.reset != nil && c.reset.from != c.from {
			c.reset = nil
		}
		return false
	case c.phase == synSent:
		return c.awaitSynAck()
	case c.has(packet.RST):
		return c.takeReset()
	case c.phase == synReceived:
		return c.awaitAck()
	case c.phase == established:
		return c.whileOpen()
	}
	return c.whileClosing()
}

func (c *Connection) takeReset() bool {
	if !c.Lossy && !c.isCredibleReset() {
		return false
	}
	if c.phase != synSent || c.from == app.ToClient {
		c.reset = &reset{c.from, c.phase}
		c.phase = closed
	}
	return false
}

func (c *Connection) isCredibleReset() bool {
	if !c.isTimely() {
		return false
	}
	if c.size > 0 {
		c.raise(anomaly.ResetWithData)
	}
	refusesSyn := c.phase == synSent && c.from == app.ToClient && c.ack == c.peer.first+1
	if c.ack != 0 && !refusesSyn && !c.isCredibleAck() {
		return c.refuse(anomaly.ResetInvalidAck)
	}
	return c.seq == c.self.next
}

// goOnAfterReset reopens a connection if the packet fits it. Its sender would not go on, so another forged the reset.
func (c *Connection) goOnAfterReset(isIdle bool) (isData bool) {
	c.phase = c.reset.cutShort
	wasOpen := c.phase == established && !c.has(packet.SYN|packet.FIN)
	isData = !isIdle && c.judge()
	if !isData && !isIdle && !wasOpen {
		c.phase = closed
		return false
	}
	c.reset = nil
	c.raise(anomaly.SuspectedResetInject)
	return isData
}

// isCredibleAck reports whether the acknowledgment is within a window of the latest, and raises an event if not.
func (c *Connection) isCredibleAck() bool {
	peer := c.peer
	switch {
	case !c.has(packet.ACK) || c.ack == peer.acked:
		return true
	case c.ack.isBefore(peer.acked):
		return peer.window == 0 || !c.ack.isBefore(peer.acked-peer.window) || c.refuse(anomaly.InvalidAck)
	}
	return !peer.edge.isBefore(c.ack) || c.refuse(anomaly.InvalidAck)
}

// isTimely reports whether the timestamp has not gone back (RFC 7323), and raises an event if it has.
func (c *Connection) isTimely() bool {
	isOld := c.stamped && c.hasStamp && c.self.stamp != 0 && c.stamp.isBefore(c.self.stamp)
	return !isOld || c.refuse(anomaly.InvalidTimestamp)
}

// believe takes in the acknowledgment, the window and the timestamp of a packet that has passed.
func (c *Connection) believe() {
	self, peer := c.self, c.peer
	if c.hasStamp && !self.acked.isBefore(c.seq) && !c.end().isBefore(self.acked) && !c.ack.isBefore(peer.acked) {
		self.stamp = c.stamp
	}
	peer.window = c.window << peer.scale
	peer.acked = latest(peer.acked, c.ack)
	peer.edge = latest(peer.edge, peer.acked+peer.window+c.sacked)
}
