package flow

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

func portsOf(t *packet.Tuple) app.Ports { return app.Ports{Client: t.SrcPort, Server: t.DstPort} }

// firstDirection guesses whether a flow's first packet comes from its client.
func (t *Tracker) firstDirection(p *packet.Packet) app.Direction {
	var fromServer bool
	switch {
	case p.Protocol == packet.UDP:
		fromServer = t.options.Protocols.ProbeDatagram(p.Payload, portsOf(&p.Tuple)).Verdict == app.IsReply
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
	c := f.conversation
	if expected := t.claimExpectation(f); expected != nil {
		f.probed[dir] = true
		c.settle(expected.Protocol, expected.Parser)
		return
	}
	data := c.halves[dir].unparsed()
	protocol := app.Failed
	if !f.probed[dir] {
		protocol = t.options.Protocols.ProbeStream(data, portsOf(&f.Tuple)).Protocol
		f.probed[dir] = protocol != app.Unknown
		f.foreign[dir] = protocol == app.Failed
	}
	switch {
	case protocol.Known():
		c.settle(protocol, newParser(&protocol.TCP))
	case f.probed == bothSides || len(data) > limit.MaxMessage:
		c.settle(app.Failed, nil)
	}
}

func newParser(transport *app.Transport) app.Parser {
	if transport.NewParser == nil {
		return nil
	}
	return transport.NewParser()
}

// followUpgrade starts over on a stream of no known protocol, once its server has answered a request for one.
func (t *Tracker) followUpgrade(f *Flow) {
	const opening = 512 // such a request comes first, or nearly
	client := &f.conversation.halves[app.ToServer]
	server := &f.conversation.halves[app.ToClient]
	if f.protocol != app.Failed || client.delivered > opening {
		return
	}
	if t.options.Protocols.AsksForUpgrade(client.Bytes(max(client.parsed, client.Start()), client.delivered)) {
		client.parsed = client.delivered
		server.parsed = server.delivered
		t.switchProtocol(f)
	}
}
