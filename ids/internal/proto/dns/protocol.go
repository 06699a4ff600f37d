// Package dns reads DNS over UDP and TCP (RFC 1035). Multicast DNS shares its reader of messages.
package dns

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is DNS. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name: "dns",
	TCP:  app.Transport{Probe: probeStream, NewParser: func() app.Parser { return &streamParser{} }},
	UDP: app.Transport{
		Probe: probeMessage, NewParser: func() app.Parser { return app.DatagramReader(read) },
		Stateless: true, OwnPorts: []uint16{port},
	},
	Buffers:  vocabulary.Buffers(),
	Numbers:  []*app.Number{opcodeNumber, codeNumber, typeNumber},
	Events:   vocabulary.Events(),
	Frames:   []*app.Frame{pduFrame},
	Settings: []*setting.Setting{logVersion},
	Record:   newRecord,
}

var vocabulary = withOlderKeywords(NewVocabulary("dns", app.Replies))

func withOlderKeywords(v *Vocabulary) *Vocabulary {
	v.asked = &app.Buffer{
		Name: "dns.query", Aliases: []string{"dns_query"}, Ways: app.Requests, Repeats: true, Listed: true, Holds: app.HostName,
	}
	v.owners[Questions].Aliases = []string{"dns.query.name"}
	v.owners[Answers].Aliases = []string{"dns.answer.name"}
	return v
}

var (
	opcodeNumber = &app.Number{Buffer: app.Buffer{Name: "dns.opcode", Ways: app.BothWays}, Bits: 8}
	codeNumber   = &app.Number{Buffer: app.Buffer{Name: "dns.rcode", Ways: app.BothWays}, Bits: 16, Names: forRules(codeNames)}

	// typeNumber has those of a request's questions, or of a response's answers.
	typeNumber = &app.Number{
		Buffer: app.Buffer{Name: "dns.rrtype", Ways: app.BothWays, Repeats: true, Listed: true},
		Bits:   16, Names: forRules(typeNames),
	}
)

var pduFrame = &app.Frame{Name: "pdu"}

// The versions of the record.
const (
	oldVersion     = 2
	currentVersion = 3
)

var logVersion = &setting.Setting{Key: "pinspot.dns-log-version", Stock: currentVersion, Least: oldVersion, Most: currentVersion}
