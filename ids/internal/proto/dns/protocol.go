// Package dns reads DNS over UDP and TCP.
package dns

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol is DNS. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name: "dns",
	TCP:  app.Transport{Probe: probeStream, NewParser: func() app.Parser { return &streamParser{} }},
	UDP: app.Transport{
		Probe: probeMessage, NewParser: func() app.Parser { return app.DatagramReader(read) },
		Stateless: true, OwnPorts: []uint16{port},
	},
	Buffers: []*app.Buffer{queryBuffer, messageBuffer},
	Events:  []*app.Event{zFlagSet, malformedData},
	Record:  newRecord,
}

var (
	queryBuffer   = &app.Buffer{Name: "dns.query", Ways: app.Requests, Aliases: []string{"dns_query"}, Repeats: true, Listed: true}
	messageBuffer = &app.Buffer{Name: "dns.message", Ways: app.BothWays, Hidden: true}
)

var (
	zFlagSet      = &app.Event{Name: "z_flag_set"}
	malformedData = &app.Event{Name: "malformed_data"}
)

const port = 53

// The protocols on these ports borrow the format, but are others to a rule.
const (
	netBIOSPort = 137
	mDNSPort    = 5353
	llmnrPort   = 5355
)

func probeStream(data []byte, ports app.Ports) app.Verdict {
	if len(data) < app.ProbeSize {
		return app.NeedsMore
	}
	if whole := unframe(data); whole != nil {
		return probeMessage(whole, ports)
	}
	const smallQuery = 512
	mayBeQuery := be.Uint16(data) < smallQuery && message(data[lengthSize:]).count(questions) == 1
	if ports.Server == port || mayBeQuery {
		return app.NeedsMore
	}
	return app.NotThis
}

func probeMessage(data []byte, ports app.Ports) app.Verdict {
	var fits bool
	switch {
	case ports.Has(port):
		fits = isPlausible(data)
	case !ports.Has(netBIOSPort) && !ports.Has(mDNSPort) && !ports.Has(llmnrPort):
		fits = isOrdinary(data)
	}
	switch {
	case !fits:
		return app.NotThis
	case message(data).has(isResponse):
		return app.IsReply
	}
	return app.IsRequest
}

// isPlausible is the test on the protocol's own port.
func isPlausible(m message) bool {
	const highestOpcode, smallestRecord = 6, 5
	if !m.hasQuestions() || m.opcode() > highestOpcode {
		return false
	}
	records := m.count(questions) + m.count(answers) + m.count(authorities) + m.count(additionals)
	return headerSize+records*smallestRecord <= len(m) && (records > 0 || len(m) == headerSize)
}

// isOrdinary is the test on other ports: one question about the Internet, and not a byte to spare.
func isOrdinary(m message) bool {
	const standardQuery, internet = 0, 1
	if len(m) < headerSize || m.opcode() != standardQuery || m.count(questions) != 1 {
		return false
	}
	var class uint16
	m.walk(questions, func(e entry) { class = e.class })
	return class == internet && m.walk(additionals, func(entry) {}) == len(m)
}
