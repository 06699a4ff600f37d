package flow

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

func portsOf(t *packet.Tuple) app.Ports { return app.Ports{Client: t.SrcPort, Server: t.DstPort} }

// firstDirection guesses whether a flow's first packet comes from its client.
func (t *Tracker) firstDirection(p *packet.Packet) app.Direction {
	var fromServer bool
	switch {
	case p.Protocol == packet.UDP:
		t.opener, t.openerGuess = t.order.Serial, t.options.Protocols.ProbeDatagram(p.Payload, portsOf(&p.Tuple))
		fromServer = t.openerGuess.Verdict == app.IsReply
	case p.Protocol != packet.TCP || !t.options.Midstream:
	case p.Flags()&packet.SYN != 0:
		fromServer = p.Flags()&packet.ACK != 0
	default:
		verdict := t.options.Protocols.ProbeStream(p.Payload, portsOf(&p.Tuple)).Verdict
		fromServicePort := p.SrcPort < firstUnprivilegedPort && p.DstPort >= firstUnprivilegedPort
		fromServer = verdict == app.IsReply || verdict != app.IsRequest && fromServicePort
	}
	if fromServer {
		return app.ToClient
	}
	return app.ToServer
}

// recognise judges the first bytes of a direction of a stream, which may settle the protocol.
func (t *Tracker) recognise(f *Flow, dir app.Direction) {
	const longestMonologue = 100_000 // bytes of no protocol, after which the other side is no longer waited for
	c := f.conversation
	if expected := t.claimExpectation(f); expected != nil {
		f.probed[dir] = true
		c.settle(expected.Protocol, expected.Parser)
		f.judge(dir, expected.Protocol)
		return
	}
	data := c.halves[dir].unparsed()
	protocol := app.Failed
	if !f.probed[dir] {
		protocol = t.options.Protocols.ProbeStream(data, portsOf(&f.Tuple)).Protocol
		f.probed[dir] = protocol != app.Unknown
		f.foreign[dir] = protocol == app.Failed
		if f.probed[dir] {
			f.judge(dir, protocol)
		}
		if f.foreign[dir] {
			t.noteUnparsed(f, t.options.Protocols.NameUnparsed(data, portsOf(&f.Tuple), true))
		}
	}
	switch {
	case protocol.Known():
		c.settle(protocol, newParser(&protocol.TCP))
		if c.parser == nil {
			t.noteUnparsed(f, protocol.Name)
		}
	case f.probed == bothSides:
		c.settle(app.Failed, nil)
		t.noteUnparsed(f, tally.Unnamed)
	case len(data) > limit.MaxMessage || len(data) > longestMonologue && f.foreign[dir]:
		c.settle(app.Failed, nil)
		t.noteUnparsed(f, tally.Unnamed)
		f.accuse(anomaly.RecognitionSkipped)
	default:
		return
	}
	t.checkRecognition(f, dir)
}

// noteUnparsed counts a flow once, under the first name that it is given.
func (t *Tracker) noteUnparsed(f *Flow, name string) {
	if !f.unparsed && name != "" {
		f.unparsed = true
		t.Counts.Tally.Note(tally.Unparsed, name)
	}
}

func newParser(transport *app.Transport) app.Parser {
	if transport.NewParser == nil {
		return nil
	}
	return transport.NewParser()
}

// followUpgrade starts over on a stream of no known protocol, when its client has asked for one that is known, the
// server has answered, and the client opens it.
func (t *Tracker) followUpgrade(f *Flow, dir app.Direction) {
	const opening = 1024 // such a request comes first, or nearly
	c := f.conversation
	client, server := &c.halves[app.ToServer], &c.halves[app.ToClient]
	if dir == app.ToClient {
		if server.delivered > c.heard {
			c.turn, c.heard = client.delivered, server.delivered
		}
		return
	}
	if c.turn > opening || c.turn <= client.Start() {
		return
	}
	opens := t.options.Protocols.ProbeStream(client.Bytes(c.turn, client.delivered), portsOf(&f.Tuple)).Protocol.Known()
	if opens && t.options.Protocols.AsksForUpgrade(client.Bytes(client.Start(), c.turn)) {
		end := client.delivered
		client.delivered = c.turn
		client.parsed = c.turn
		server.parsed = server.delivered
		t.switchProtocol(f)
		client.delivered = end
	}
}
