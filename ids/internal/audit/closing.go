package audit

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A closingPhase says what each fault is called in one phase, and which packet of the client's or the server's ends it.
type closingPhase struct {
	misplacedFin, misplacedAck, invalidAck anomaly.Event

	closer app.Direction
	onFin  phase // follows that side's FIN; unopened once both have sent theirs
}

var closingPhases = [...]closingPhase{
	closeWait: {anomaly.CloseWaitFinOutOfWindow, anomaly.CloseWaitAckOutOfWindow, anomaly.CloseWaitInvalidAck, app.ToClient, lastAck},
	finWait1:  {anomaly.FinWait1FinWrongSeq, anomaly.FinWait1AckWrongSeq, anomaly.FinWait1InvalidAck, app.ToServer, timeWait},
	finWait2:  {anomaly.FinWait2FinWrongSeq, anomaly.FinWait2AckWrongSeq, anomaly.FinWait2InvalidAck, app.ToServer, timeWait},
	lastAck:   {misplacedAck: anomaly.LastAckAckWrongSeq, invalidAck: anomaly.LastAckInvalidAck},
	timeWait:  {misplacedAck: anomaly.TimeWaitAckWrongSeq, invalidAck: anomaly.TimeWaitInvalidAck},
}

func (c *Connection) takeFirstFin() bool {
	self := c.self
	switch {
	case !c.has(packet.ACK) || !c.isCredibleAck():
		return c.refuse(anomaly.FinInvalidAck)
	case c.seq.isBefore(self.acked) || self.edge.isBefore(c.end()):
		return c.refuse(anomaly.FinOutOfWindow)
	case c.has(packet.SYN):
		return c.refuse(anomaly.FinSyn)
	}
	c.phase, self.next = closeWait, c.end()
	if c.from == app.ToClient {
		c.phase = finWait1
		self.next++
	}
	c.peer.next = latest(c.peer.next, c.ack)
	c.believe()
	return true
}

func (c *Connection) whileClosing() bool {
	rules, isFin := &closingPhases[c.phase], c.has(packet.FIN)
	switch {
	case isFin && rules.onFin == unopened:
		return false
	case !isFin && c.has(packet.SYN):
		return c.refuse(anomaly.ShutdownSynResend)
	case !c.has(packet.ACK) || !c.isTimely() || c.phase == lastAck && c.from == app.ToClient:
		return false
	}
	isRepeat := c.isRetransmission()
	switch {
	case isRepeat && !isFin && c.phase == closeWait && !c.self.acked.isBefore(c.end()):
		return c.refuse(anomaly.CloseWaitBeforeLastAck)
	case !isRepeat && isFin && !c.isFinInPlace():
		return c.refuse(rules.misplacedFin)
	case !isRepeat && !isFin && !c.isAckInPlace():
		return c.refuse(rules.misplacedAck)
	case !c.isCredibleAck():
		return c.refuse(rules.invalidAck)
	}
	if !isRepeat {
		c.phase = c.nextPhase(rules)
	}
	if c.seq == c.self.next {
		c.self.next = c.end()
	}
	c.peer.next = latest(c.peer.next, c.ack)
	c.believe()
	return true
}

// isRetransmission reports whether a packet has data that was sent before, and raises an event if so.
func (c *Connection) isRetransmission() bool {
	isRepeat := c.size > 0 && (c.seq.isBefore(c.self.acked) || !c.self.next.isBefore(c.end()))
	if isRepeat {
		c.raise(anomaly.Retransmission)
	}
	return isRepeat
}

func (c *Connection) isFinInPlace() bool {
	self := c.self
	isSameAgain := c.seq == self.next-1 && (c.phase == finWait1 || c.phase == finWait2 && c.ack == c.peer.acked)
	return isSameAgain || c.seq.isWithin(self.next, self.acked+self.window)
}

func (c *Connection) isAckInPlace() bool {
	self := c.self
	switch {
	case c.phase == closeWait:
		return !(self.acked + self.window).isBefore(c.seq)
	case c.phase == lastAck:
		return !(self.next + 1).isBefore(c.seq)
	case c.phase == timeWait && c.from == app.ToServer:
		return c.seq.isWithin(self.next, self.next+1)
	case c.phase == timeWait:
		return c.seq.isWithin(self.next-1, self.next) || c.size > 0 && c.seq == self.acked
	}
	return c.joined || !self.edge.isBefore(c.end())
}

// nextPhase returns the phase after a packet that has passed.
func (c *Connection) nextPhase(rules *closingPhase) phase {
	switch {
	case c.has(packet.FIN) && c.from == rules.closer:
		return rules.onFin
	case c.phase == finWait1 && c.from == app.ToServer && c.seq == c.self.next && c.ack == c.peer.next:
		return finWait2
	case c.phase == timeWait, c.phase == lastAck && !c.seq.isBefore(c.self.next):
		return closed
	}
	return c.phase
}
