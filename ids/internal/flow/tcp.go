package flow

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

type tcpState uint8

const (
	noSession tcpState = iota
	synSent
	synReceived
	established
	closed // both FINs are acknowledged
)

// A peer is the sender of one direction. Offsets count its data bytes from 0.
type peer struct {
	isn, earlierISN uint32 // of its last SYN, and of a different one before that
	sent            int64  // the offset after its furthest byte, or after its FIN
	acked           int64
	shed            int64  // where the stream starts again after it gave way to others
	window          int64  // the offset up to which the other side has let it send
	urgent          uint16 // bytes that it has sent so
	scale           uint8  // of the windows that it offers
	flags           uint8  // all that it has sent
	synced, scales  bool
	finished        bool
	hasGap          bool
}

// offset unwraps a sequence number.
func (p *peer) offset(seq uint32) int64 { return p.sent + int64(int32(seq-p.isn-1-uint32(p.sent))) }

// offsetOf returns where a packet's payload belongs.
func (p *peer) offsetOf(segment *packet.Packet) int64 {
	if segment.Flags()&packet.SYN != 0 {
		return p.offset(segment.Seq()) + 1
	}
	return p.offset(segment.Seq())
}

// confirm reports whether ack answers one of the peer's SYNs, and settles on that one.
func (p *peer) confirm(ack uint32) bool {
	if ack == p.earlierISN+1 {
		p.isn = p.earlierISN
	}
	return p.offset(ack) >= 0 && p.offset(ack) <= max(p.sent, p.window)
}

func (p *peer) sync(syn *packet.Packet) {
	if !p.synced {
		p.earlierISN = syn.Seq()
	} else if p.isn != syn.Seq() {
		p.earlierISN = p.isn
	}
	p.isn, p.synced = syn.Seq(), true
	p.scale, p.scales = syn.WindowScale()
}

// A connection is the TCP state of a flow, as far as an onlooker can know it.
type connection struct {
	peers        [2]peer
	state        tcpState
	reset        bool // the sender of a reset may have been forged, so the stream is still followed
	clientClosed bool // it sent the first FIN
	counted      bool // as a flow without a handshake
	midstream    bool // a packet came before any SYN that opens a connection
	joined       bool // it was picked up after the handshake
	halfOpen     bool // it was picked up at the answer to the SYN, and nothing has come since
	doubts       *doubts
}

func (c *connection) isClosed() bool { return c.state == closed || c.reset }

// isOver reports whether at most the acknowledgment of a FIN is still to come.
func (c *connection) isOver() bool { return c.isClosed() || c.peers[0].finished && c.peers[1].finished }

func (c *connection) isClosing() bool {
	return (c.peers[0].finished || c.peers[1].finished) && !c.isClosed()
}

func (c *connection) sizes() [2]uint32 {
	if c.state == noSession {
		return [2]uint32{}
	}
	sizes := [2]uint32{uint32(c.peers[0].sent) + 1}
	if c.peers[1].synced {
		sizes[1] = uint32(c.peers[1].sent) + 1
	}
	return sizes
}

// isReplacedBy reports whether p opens a new connection on the same ports.
func (c *connection) isReplacedBy(p *packet.Packet, dir app.Direction) bool {
	if p.Flags()&(packet.SYN|packet.ACK) != packet.SYN {
		return false
	}
	if c.state == noSession {
		return dir == app.ToClient
	}
	return c.isOver() && (dir == app.ToClient || p.Seq() != c.peers[dir].isn || c.state >= established)
}

// shake follows the handshake, and reports whether the packet fits it.
func (c *connection) shake(p *packet.Packet, dir app.Direction, midstream bool) bool {
	sender, receiver := &c.peers[dir], &c.peers[dir.Other()]
	switch flags := p.Flags() & (packet.SYN | packet.ACK | packet.RST); {
	case flags&packet.RST != 0:
		return c.state != noSession
	case flags == packet.SYN: // also from the server, in a split handshake
		sender.sync(p)
		c.state = max(c.state, synSent)
	case c.state == noSession:
		c.midstream = true
		if !midstream || flags&packet.ACK == 0 {
			return false
		}
		c.pickUp(p, dir)
	case midstream && flags == packet.ACK && !receiver.synced: // the SYN's answer was not captured
		c.pickUp(p, dir)
	case flags&packet.ACK == 0 || !receiver.synced || !receiver.confirm(p.Ack()):
		return false
	case flags&packet.SYN != 0:
		sender.sync(p)
		c.state = synReceived
	case c.state == synReceived:
		c.state = established
		if !sender.scales || !receiver.scales {
			sender.scale, receiver.scale = 0, 0
		}
	case midstream && p.PayloadSize() > 0: // likewise
		c.pickUp(p, dir)
	default:
		return false
	}
	return true
}

// unknownWindow is how far a peer may send when no window of the other has been seen.
const unknownWindow = 1 << 20

// pickUp joins a connection in progress. Its window scales are unknown, so it takes the widest.
func (c *connection) pickUp(p *packet.Packet, dir app.Direction) {
	starts := [2]uint32{p.Seq() - 1, p.Ack() - 1}
	if p.Flags()&packet.SYN != 0 {
		starts[0]++
		c.halfOpen = true
	}
	c.joined = c.state == noSession && !c.halfOpen
	for i, start := range starts {
		side := &c.peers[dir^app.Direction(i)]
		if !side.synced {
			side.isn, side.synced = start, true
		}
		side.scale, side.window = packet.MaxWindowScale, unknownWindow
	}
	c.state = established
}

// acknowledge takes in the acknowledgment and the window that a packet carries, if they are credible.
func (c *connection) acknowledge(p *packet.Packet, dir app.Direction) {
	receiver := &c.peers[dir.Other()]
	acked := receiver.offset(p.Ack())
	if p.Flags()&packet.ACK == 0 || acked > max(receiver.sent, receiver.window) {
		return
	}
	window := int64(p.Window())
	if p.Flags()&packet.SYN == 0 {
		window <<= c.peers[dir].scale
	}
	receiver.acked, receiver.window = max(receiver.acked, acked), max(receiver.window, acked+window)
}

// send takes in a packet's place in its stream, and reports whether the receiver could accept it.
func (c *connection) send(p *packet.Packet, dir app.Direction) (offset int64, ok bool) {
	sender := &c.peers[dir]
	offset = sender.offsetOf(p)
	if !sender.isInWindow(offset) {
		return 0, false
	}
	end := offset + int64(p.PayloadSize())
	switch flags := p.Flags(); {
	case flags&packet.RST != 0:
		c.reset = c.reset || offset >= sender.acked-1 || !sender.synced
		return 0, false
	case flags&packet.FIN != 0 && end >= sender.acked-1 && c.state == established:
		c.clientClosed = c.clientClosed || dir == app.ToServer && !c.peers[app.ToClient].finished
		sender.finished = true
		end++
	case p.PayloadSize() == 0:
		return offset, true
	}
	sender.sent = max(sender.sent, end)
	return offset, true
}

// isDone reports whether the peer's FIN has been acknowledged.
func (p *peer) isDone() bool { return p.finished && p.acked >= p.sent }

func (t *Tracker) trackSegment(f *Flow, dir app.Direction, p *packet.Packet) {
	c := &f.tcp
	c.peers[dir].flags |= p.Flags()
	f.owedEnding[dir] = false
	wasOpening, wasEstablished, wasClosed := c.state != noSession, f.established() && !c.halfOpen, c.isClosed()
	c.halfOpen = c.halfOpen && p.Flags()&packet.SYN != 0
	inStream := false
	switch {
	case c.state == closed:
		inStream = c.peers[dir].offset(p.Seq()) < c.peers[dir].sent // a late retransmission
	case c.state == established || c.shake(p, dir, t.options.Midstream):
		inStream = t.follow(f, dir, p)
	case p.PayloadSize() > 0 && !c.counted:
		c.counted = true
		t.Counts.Midstream++
	}

	closing := c.isClosed() && !wasClosed
	if closing {
		t.shard.queue.requeue(f)
		t.drain(f)
	}
	in := t.inspectPacket(f, dir, p)
	in.InStream = inStream
	in.Established = wasEstablished || wasOpening && dir == app.ToServer && in.Established && len(p.Payload) > 0
	if f.conversation == nil {
		if closing && f.encrypted { // Suricata looks at the handshake once more from the other side
			f.owedEnding[dir.Other()] = true
		}
		return
	}
	t.fill(in, c.clientClosed || c.isClosed())
	if in.Chunk.Data != nil || len(in.Views) > 0 { // as with Fast Open, on the last packet of the handshake
		in.Established = f.established()
	}
	if f.conversation.session.Encrypted {
		t.hideCipher(f)
	}
	switch {
	case f.conversation.session.Encrypted && f.conversation.parser == nil:
		t.stopAtCipher(f)
	case c.state == closed:
		t.endConversation(f, Ending)
	case closing:
		f.owedEnding[dir.Other()] = t.flush(f, dir.Other(), Leftover)
	}
}

// follow takes in a packet of a session, and reports whether its payload went into the stream.
func (t *Tracker) follow(f *Flow, dir app.Direction, p *packet.Packet) (inStream bool) {
	c := &f.tcp
	sender := &c.peers[dir]
	if c.doubts != nil {
		t.resync(c, dir, p)
	}
	isAlone := t.options.Midstream && f.isOneSided(dir)
	if isAlone {
		sender.window = sender.sent + unknownWindow
	}
	offset, ok := c.send(p, dir)
	if !ok {
		if p.PayloadSize() > 0 && p.Flags()&packet.RST == 0 {
			t.noteStray(c, dir, p)
		}
		return false
	}
	c.acknowledge(p, dir)
	if f.conversation != nil && p.Flags()&packet.SYN == 0 { // the data on a SYN waits for the end of the handshake
		t.deliver(f, dir.Other(), c.peers[dir.Other()].acked)
	}
	inStream = p.PayloadSize() > 0 && t.store(f, dir, offset, p)
	if isAlone && f.conversation != nil {
		t.deliverUnacknowledged(f, dir)
	}
	if c.peers[0].isDone() && c.peers[1].isDone() {
		c.state = closed
	}
	return inStream
}

// isOneSided reports whether the other direction of a flow is not being captured: it has not answered a handshake, or
// more packets than a sender would risk.
func (f *Flow) isOneSided(dir app.Direction) bool {
	const firstBurst = 16
	opened := f.tcp.peers[dir].flags&packet.SYN != 0
	return !f.heard[dir.Other()] && (opened || f.counts[dir].Packets > firstBurst)
}

// deliverUnacknowledged takes what has come in order as received. It waits for a hole to fill only so long.
func (t *Tracker) deliverUnacknowledged(f *Flow, dir app.Direction) {
	const longestWait = 256 << 10
	sender, h := &f.tcp.peers[dir], &f.conversation.halves[dir]
	sender.acked = max(sender.acked, h.End(), h.cutTo, sender.sent-longestWait)
	if sender.finished && sender.acked == sender.sent-1 {
		sender.acked++
	}
	t.deliver(f, dir, sender.acked)
}
