// Package snmp reads SNMP over UDP, in versions 1 (RFC 1157), 2c (RFC 3416) and 3 (RFC 3412, RFC 3414).
package snmp

import "github.com/pinspot/pinspot/ids/internal/app"

const (
	agentPort = 161
	trapPort  = 162
)

// Protocol is SNMP. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name:    "snmp",
	UDP:     app.Transport{Probe: probe, NewParser: newParser, OwnPorts: []uint16{agentPort, trapPort}},
	Buffers: []*app.Buffer{communityBuffer, userBuffer, messageBuffer},
	Numbers: []*app.Number{versionNumber, typeNumber, trapNumber},
	Events:  []*app.Event{malformedData, unknownSecurityModel, versionMismatch},
	Record:  newRecord,
}

var (
	communityBuffer = &app.Buffer{Name: "snmp.community", Ways: app.BothWays}
	userBuffer      = &app.Buffer{Name: "snmp.usm", Ways: app.BothWays}
	messageBuffer   = &app.Buffer{Name: "snmp.message", Ways: app.BothWays, Hidden: true}
)

var (
	versionNumber = &app.Number{Buffer: app.Buffer{Name: "snmp.version", Ways: app.BothWays}, Bits: 32}
	typeNumber    = &app.Number{Buffer: app.Buffer{Name: "snmp.pdu_type", Ways: app.BothWays}, Bits: 32, Names: forRules(typeNames)}
	trapNumber    = &app.Number{Buffer: app.Buffer{Name: "snmp.trap_type", Ways: app.BothWays}, Bits: 8, Names: forRules(trapNames)}
)

var (
	malformedData        = &app.Event{Name: "malformed_data"}
	unknownSecurityModel = &app.Event{Name: "unknown_security_model"}
	versionMismatch      = &app.Event{Name: "version_mismatch"} // with the flow's first message
)
