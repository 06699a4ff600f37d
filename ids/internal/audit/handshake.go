package audit

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// How many that differ are remembered, beside the one in force. More are a flood.
const (
	maxOtherSyns    = 10
	maxOtherSynAcks = 5
)

// An opening is a handshake in progress.
type opening struct {
	syn     segment   // that an answer must fit
	others  []segment // earlier SYNs, or later answers
	isSplit bool      // the server has sent a SYN of its own, for the client to answer
}

// remember keeps a segment in place of the oldest if there are too many, and then reports false.
func (o *opening) remember(s segment, most int) bool {
	hasRoom := len(o.others) < most
	if !hasRoom {
		o.others = slices.Delete(o.others, 0, 1)
	}
	o.others = append(o.others, s)
	return hasRoom
}

// open takes a connection's first packet.
func (c *Connection) open() {
	switch {
	case c.has(packet.RST):
		c.raise(anomaly.ResetButNoSession)
	case c.has(packet.FIN) && (!c.Midstream || c.size == 0 || !c.has(packet.ACK)):
		c.raise(anomaly.FinButNoSession)
	case c.has(packet.SYN) && !c.has(packet.ACK):
		c.phase = synSent
		c.takeSyn(c.segment)
	case c.Midstream && c.has(packet.ACK):
		c.join()
	}
}

func (c *Connection) takeSyn(syn segment) {
	c.opening.syn = syn
	sender := &c.ends[syn.from]
	*sender = end{first: syn.seq, next: syn.seq + 1, stamp: syn.stamp}
	if syn.opensFast {
		sender.next += syn.size
	}
}

// join picks a connection up after its SYN. Its window scales are unknown, so it takes the widest.
func (c *Connection) join() {
	start := c.seq
	if c.has(packet.SYN) {
		start++
	}
	window := c.window << packet.MaxWindowScale
	joinedAt := func(at, stamp seq) end {
		return end{first: at - 1, next: at, acked: at, settled: at, edge: at + window, window: window, stamp: stamp, scale: packet.MaxWindowScale}
	}
	*c.self, *c.peer = joinedAt(start, c.stamp), joinedAt(c.ack, c.echo)
	c.self.next += c.size
	c.phase, c.joined, c.stamped = established, true, c.hasStamp
	c.opening = opening{}
}

func (c *Connection) awaitSynAck() bool {
	switch {
	case c.isSynAck() && c.from == app.ToClient:
		return c.takeAnswer()
	case c.isSynAck():
		return c.takeSplitAnswer()
	case c.from == app.ToClient && !c.echoes(&c.opening.syn):
		return c.refuse(anomaly.InvalidTimestamp)
	case c.has(packet.RST):
		return c.takeReset()
	case c.has(packet.FIN):
	case c.has(packet.SYN) && c.from == app.ToClient:
		c.opening.isSplit = true
		*c.self = end{first: c.seq, next: c.seq + 1, stamp: c.stamp}
	case c.has(packet.SYN):
		c.takeSynAgain()
	case c.has(packet.ACK) && c.OneSided && c.seq != c.ends[app.ToServer].next:
		return c.refuse(anomaly.HandshakeAsyncWrongSeq)
	case c.has(packet.ACK) && c.OneSided:
		c.join()
		return true
	}
	return false
}

// echoes reports whether the packet gives back no other timestamp than that of a SYN.
func (c *Connection) echoes(syn *segment) bool {
	return c.echo == 0 || c.echo == syn.stamp || syn.hasStamp && syn.stamp == 0
}

func (c *Connection) takeSynAgain() {
	o := &c.opening
	isKnown := o.syn.hasStamp && (o.syn == c.segment || slices.Contains(o.others, o.syn))
	if !isKnown && !o.remember(o.syn, maxOtherSyns) {
		c.raise(anomaly.HandshakeSynFlood)
	}
	c.takeSyn(c.segment)
}

// takeAnswer takes the server's SYN, which may answer an earlier one of the client's if its timestamp says which.
func (c *Connection) takeAnswer() bool {
	o, client := &c.opening, c.peer
	fits := c.ack == client.next || c.ack == client.first+1
	if !fits || !c.echoes(&o.syn) {
		at := slices.IndexFunc(o.others, func(s segment) bool { return s.hasStamp && c.hasStamp && s.stamp == c.echo && s.seq+1 == c.ack })
		switch {
		case at >= 0:
			c.takeSyn(o.others[at])
		case fits:
			return c.refuse(anomaly.InvalidTimestamp)
		default:
			return c.refuse(anomaly.HandshakeSynAckWithWrongAck)
		}
	}
	if c.ack != client.next {
		c.raise(anomaly.FastOpenDataIgnored)
	}
	o.others, o.isSplit = nil, false
	c.agree(c.segment)
	return false
}

func (c *Connection) takeSplitAnswer() bool {
	switch {
	case !c.opening.isSplit:
		return c.refuse(anomaly.HandshakeSynAckInWrongDirection)
	case c.ack != c.peer.first+1:
		return c.refuse(anomaly.SplitSynAckWithWrongAck)
	case c.seq != c.self.first:
		return c.refuse(anomaly.SplitSynAckWithWrongSyn)
	}
	c.opening.others = nil
	c.agree(c.segment)
	return false
}

// agree settles both ends by a SYN and its answer.
func (c *Connection) agree(answer segment) {
	syn := &c.opening.syn
	asker, answerer := &c.ends[answer.from.Other()], &c.ends[answer.from]
	*answerer = end{first: answer.seq, stamp: answer.stamp}
	answerer.startAt(answer.seq+1, syn.window)
	asker.startAt(answer.ack, answer.window)
	if syn.scales && answer.scales {
		asker.scale, answerer.scale = answer.scale, syn.scale
	}
	c.phase, c.stamped = synReceived, syn.hasStamp && answer.hasStamp
}

func (e *end) startAt(at, window seq) {
	e.next, e.acked, e.settled = at, at, at
	e.window, e.edge = window, at+window
}

func (c *Connection) awaitAck() bool {
	switch {
	case c.has(packet.FIN):
		return c.isTimely() && c.takeFirstFin()
	case c.isSynAck():
		return c.takeAnswerAgain()
	case c.has(packet.SYN) && c.from == app.ToClient:
		return c.refuse(anomaly.HandshakeSynToClient)
	case c.has(packet.SYN) && c.seq != c.self.first:
		return c.refuse(anomaly.HandshakeSynOtherSeq)
	case c.has(packet.SYN) || !c.has(packet.ACK):
		return false
	}
	if at := slices.IndexFunc(c.opening.others, func(s segment) bool { return s.seq+1 == c.ack && s.ack == c.seq }); at >= 0 {
		c.agree(c.opening.others[at])
	}
	if !c.isTimely() || !c.completesHandshake() {
		return false
	}
	c.phase, c.opening = established, opening{}
	c.self.next = c.end()
	c.believe()
	return true
}

func (c *Connection) takeAnswerAgain() bool {
	o := &c.opening
	switch {
	case c.from == app.ToServer:
		c.raise(anomaly.HandshakeSynAckToServer)
	case c.ack != c.peer.acked:
		c.raise(anomaly.HandshakeSynAckOtherAck)
	case c.seq == c.self.first || slices.Contains(o.others, c.segment):
	case !o.remember(c.segment, maxOtherSynAcks):
		c.raise(anomaly.HandshakeSynAckFlood)
	}
	return false
}

// completesHandshake takes the third packet, or one that shows that the third was sent and not captured.
func (c *Connection) completesHandshake() bool {
	self, peer := c.self, c.peer
	switch {
	case c.from == app.ToClient && c.opening.isSplit && c.seq != self.next:
		return c.refuse(anomaly.SplitWrongSeq)
	case c.from == app.ToClient && c.opening.isSplit:
		return c.isCredibleAck() || c.refuse(anomaly.SplitInvalidAck)
	case c.from == app.ToClient:
		isNext, isLater := c.seq == self.next && c.ack == peer.acked, !c.seq.isBefore(self.next) && peer.acked.isBefore(c.ack)
		return isNext || isLater || c.refuse(anomaly.HandshakeWrongSeqWrongAck)
	case c.ack == peer.next && c.seq.isWithin(self.next, self.edge):
		return true
	case c.seq == self.next:
		return c.refuse(anomaly.HandshakeWrongAck)
	}
	return c.refuse(anomaly.HandshakeWrongSeqWrongAck)
}
