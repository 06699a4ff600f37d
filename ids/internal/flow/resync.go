package flow

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// doubts are the signs that a connection's sequence numbers no longer hold. One packet could be forged to shake the
// detector off, so nothing changes until the other end bears it out.
type doubts struct {
	rival connection // a new handshake on the same ports
	stray [2]strayData
}

// strayData is the latest run of bytes that lay outside the window.
type strayData struct{ seq, size uint32 }

func (c *connection) doubt() *doubts {
	if c.doubts == nil {
		c.doubts = new(doubts)
	}
	return c.doubts
}

// takeRival follows a handshake on the ports of an open connection, whose end was not captured. It returns the new
// connection with the packet that completes it.
func (c *connection) takeRival(p *packet.Packet, dir app.Direction) *connection {
	isSYN := p.Flags()&packet.SYN != 0
	isNewSYN := isSYN && p.Flags()&packet.ACK == 0 && p.Seq() != c.peers[dir].isn
	if c.state != established || !isNewSYN && c.doubts == nil {
		return nil
	}
	rival := &c.doubt().rival
	if isNewSYN {
		*rival = connection{}
	}
	if rival.state == noSession && !isNewSYN || !rival.shake(p, dir, false) {
		return nil
	}
	if isSYN {
		rival.acknowledge(p, dir)
		rival.peers[dir].flags |= p.Flags()
		rival.peers[dir].window = max(rival.peers[dir].window, int64(p.PayloadSize()))
		return nil
	}
	if rival.state != established {
		return nil
	}
	return rival
}

// isInWindow reports whether a receiver could take bytes at an offset, or has lately had them.
func (p *peer) isInWindow(offset int64) bool {
	const oldestRetransmission = 1 << 24
	return offset <= max(p.sent, p.window) && offset >= p.acked-oldestRetransmission
}

// noteStray remembers a segment that its receiver should not take.
func (t *Tracker) noteStray(c *connection, dir app.Direction, p *packet.Packet) {
	stray := &c.doubt().stray[dir]
	if p.Seq() != stray.seq+stray.size {
		*stray = strayData{seq: p.Seq()}
	}
	stray.size += uint32(p.PayloadSize())
	t.Counts.OutOfWindow++
}

// resync follows a connection to other sequence numbers if a packet acknowledges data that lay outside the window,
// as after a long loss. What came between is a gap.
func (t *Tracker) resync(c *connection, dir app.Direction, p *packet.Packet) {
	stray := c.doubts.stray[dir.Other()]
	if p.Flags()&(packet.ACK|packet.RST|packet.SYN) != packet.ACK || p.Ack()-stray.seq-1 >= stray.size {
		return
	}
	c.doubts.stray = [2]strayData{}
	c.peers[dir.Other()].moveTo(stray.seq + stray.size)
	c.peers[dir].moveTo(p.Seq())
	t.Counts.Tally.Note(tally.Oddity, "tcp.sequence_jumped")
}

// moveTo makes a sequence number that is outside the window the next in the stream, after a hole.
func (p *peer) moveTo(seq uint32) {
	const hole = 1 << 16 // more than most messages have left
	if p.isInWindow(p.offset(seq)) {
		return
	}
	p.sent += hole
	p.isn = seq - 1 - uint32(p.sent)
	p.window = p.sent + unknownWindow
}
