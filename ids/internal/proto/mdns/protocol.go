// Package mdns reads multicast DNS (RFC 6762). Every host both asks and answers, so a message's own flag says
// which it is, and not its direction.
package mdns

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
)

const (
	port    = 5353
	dnsPort = 53
)

// Protocol is multicast DNS. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name: "mdns",
	UDP: app.Transport{
		Probe: probe, NewParser: func() app.Parser { return app.DatagramReader(read) },
		Stateless: true, OwnPorts: []uint16{port},
	},
	Buffers: vocabulary.Buffers(),
	Events:  vocabulary.Events(),
	Frames:  []*app.Frame{pduFrame},
	Record:  newRecord,
}

var (
	vocabulary = dns.NewVocabulary("mdns", app.BothWays)
	pduFrame   = &app.Frame{Name: "pdu"}
)

func probe(data []byte, ports app.Ports) app.Verdict {
	if ports.Has(port) && !ports.Has(dnsPort) && dns.Message(data).IsPlausible() {
		return app.IsEitherWay
	}
	return app.NotThis
}

func read(s *app.Session, dir app.Direction, data []byte) {
	s.AddFrame(pduFrame, dir, data)
	tx := s.BeginMessage(dir)
	vocabulary.Read(s, tx, dir, data, dns.Message(data).IsResponse())
	s.Finish(tx, dir)
}
