package flow

import (
	"cmp"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

func (t *Tracker) trackDatagram(f *Flow, dir app.Direction, p *packet.Packet) {
	isReadable := len(p.Payload) > 0 && !f.encrypted
	if isReadable && (!f.probed[dir] || f.protocol == app.Failed && t.options.Protocols.ProbesEveryDatagram(portsOf(&f.Tuple))) {
		t.recogniseDatagram(f, dir, p.Payload)
		if f.probed[dir] {
			f.guesses.Sides[dir] = indexOf(f.protocol)
		}
	}
	in := t.inspectPacket(f, dir, p)
	transport := &f.protocol.UDP
	switch {
	case !isReadable:
	case transport.Stateless:
		t.readAlone(in)
	case transport.NewParser != nil || f.conversation != nil:
		t.readInConversation(in)
	}
}

// recogniseDatagram gives each side a chance to show the protocol.
func (t *Tracker) recogniseDatagram(f *Flow, dir app.Direction, data []byte) {
	if f.protocol.Known() {
		f.probed[dir] = true
		return
	}
	if expected := t.claimExpectation(f); expected != nil {
		f.probed[dir] = true
		t.activeConversation(f).settle(expected.Protocol, expected.Parser)
		return
	}
	protocol := t.openerGuess.Protocol
	if t.opener != t.order.Serial || dir != app.ToServer {
		protocol = t.options.Protocols.ProbeDatagram(data, portsOf(&f.Tuple)).Protocol
	}
	if protocol != app.Unknown {
		f.probed[dir] = true
		f.protocol = protocol
	}
	if f.protocol == app.Failed && !f.unparsed {
		t.noteUnparsed(f, cmp.Or(t.options.Protocols.NameUnparsed(data, portsOf(&f.Tuple), false), tally.Unnamed))
	}
}

// readAlone reads a datagram of a stateless protocol, for which one session serves every flow in turn.
func (t *Tracker) readAlone(in *Inspection) {
	f := in.Flow
	s := &t.stateless
	s.Protocol = f.protocol
	s.NextID = f.transactions
	s.Parse(f.protocol.UDP.NewParser(), in.Direction, in.Payload)
	f.transactions = s.NextID
	t.noteExpectation(f, s)
	in.Finished = t.takeFinished(s)
	in.Views = t.takeViews(s, in.Direction, false)
}

// readInConversation reads a datagram with the flow's own parser. If that gave way to others for want of
// memory, a new one starts.
func (t *Tracker) readInConversation(in *Inspection) {
	f := in.Flow
	c := t.activeConversation(f)
	if !c.settled {
		c.settle(f.protocol, newParser(&f.protocol.UDP))
	}
	if c.parser == nil {
		t.fill(in, false)
		return
	}
	c.session.Parse(c.parser, in.Direction, in.Payload)
	c.unseen = bothSides
	t.fill(in, false)
	t.obeyParser(f)
	if c.session.Encrypted {
		t.stopAtCipher(f)
	}
}
