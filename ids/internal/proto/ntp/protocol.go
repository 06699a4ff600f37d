// Package ntp reads NTP (RFC 5905), from version 1 on.
package ntp

import "github.com/pinspot/pinspot/ids/internal/app"

const port = 123

// Protocol is NTP. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name: "ntp",
	UDP: app.Transport{
		Probe: probe, NewParser: func() app.Parser { return app.DatagramReader(read) },
		Stateless: true, OwnPorts: []uint16{port},
	},
	Buffers: []*app.Buffer{referenceBuffer},
	Numbers: []*app.Number{versionNumber, modeNumber, stratumNumber},
	Events:  []*app.Event{malformedData},
	Record:  newRecord,
}

var referenceBuffer = &app.Buffer{Name: "ntp.reference_id", Ways: app.BothWays}

var (
	versionNumber = &app.Number{Buffer: app.Buffer{Name: "ntp.version", Ways: app.BothWays}, Bits: 8}
	stratumNumber = &app.Number{Buffer: app.Buffer{Name: "ntp.stratum", Ways: app.BothWays}, Bits: 8}
	modeNumber    = &app.Number{Buffer: app.Buffer{Name: "ntp.mode", Ways: app.BothWays}, Bits: 8, Names: map[string]uint64{
		"reserved": 0, "symmetric_active": 1, "symmetric_passive": 2, "client": 3, "server": 4, "broadcast": 5,
		"control": controlMode, "private": privateMode,
	}}
)

var malformedData = &app.Event{Name: "malformed_data"}
