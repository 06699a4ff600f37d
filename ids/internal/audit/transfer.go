package audit

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

func (c *Connection) whileOpen() bool {
	switch {
	case c.has(packet.FIN):
		return c.isTimely() && c.takeFirstFin()
	case c.has(packet.SYN):
		c.checkLateSyn()
		return false
	case !c.has(packet.ACK) || !c.isTimely():
		return false
	}
	c.confirmed = c.confirmed || c.from == app.ToClient
	return c.takeData()
}

func (c *Connection) checkLateSyn() {
	isFromServer := c.from == app.ToClient
	switch {
	case !c.has(packet.ACK) && isFromServer:
		c.raise(anomaly.EstablishedSynToClient)
	case !c.has(packet.ACK) && c.seq != c.self.first:
		c.raise(anomaly.EstablishedSynOtherSeq)
	case !c.has(packet.ACK):
		c.raise(anomaly.EstablishedSynResend)
	case !isFromServer:
		c.raise(anomaly.EstablishedSynAckToServer)
	case c.ack != c.peer.acked:
		c.raise(anomaly.EstablishedSynAckOtherAck)
	case c.seq != c.self.first:
		c.raise(anomaly.EstablishedSynAckOtherSeq)
	case c.confirmed: // until then, the server may have missed the third packet
		c.raise(anomaly.EstablishedSynAckResend)
	}
}

func (c *Connection) takeData() bool {
	self, peer := c.self, c.peer
	if peer.probing {
		peer.probing = false
		c.raise(anomaly.EstablishedAckProbeData)
	} else if !c.isCredibleAck() {
		return c.refuse(anomaly.EstablishedInvalidAck)
	}
	keepsAlive := c.size <= 1 && c.seq == self.next-1
	fillsKnownHole := self.next.isBefore(self.acked) && self.next.isBefore(c.end())
	if c.end().isBefore(self.acked) && !keepsAlive && !fillsKnownHole {
		return c.refuse(anomaly.EstablishedBeforeLastAck)
	}
	if c.size == 1 && c.seq == self.next && self.window == 0 {
		self.probing = true
		return true
	}
	self.next = latest(self.next, c.end())
	if self.edge.isBefore(c.end()) && !c.joined {
		return c.refuse(anomaly.EstablishedOutOfWindow)
	}
	c.believe()
	return !keepsAlive
}
