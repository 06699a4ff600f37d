// Package dhcp reads DHCP for IPv4 (RFC 2131, RFC 2132), and the BOOTP that it extends.
package dhcp

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

const (
	serverPort = 67
	clientPort = 68
)

// Protocol is DHCP. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name: "dhcp",
	UDP: app.Transport{
		Probe: probe, NewParser: func() app.Parser { return app.DatagramReader(read) },
		Stateless: true, OwnPorts: []uint16{serverPort, clientPort},
	},
	Buffers:  []*app.Buffer{messageBuffer},
	Numbers:  []*app.Number{leaseNumber, renewalNumber, rebindingNumber},
	Events:   []*app.Event{malformedOptions, truncatedOptions},
	Settings: []*setting.Setting{extendedLog},
	Record:   newRecord,
}

var messageBuffer = &app.Buffer{Name: "dhcp.message", Ways: app.BothWays, Hidden: true}

var (
	leaseNumber     = seconds("dhcp.leasetime")
	renewalNumber   = seconds("dhcp.renewal_time")
	rebindingNumber = seconds("dhcp.rebinding_time")
)

// seconds returns a number that has 32 bits on the wire, and that rules may compare with larger ones.
func seconds(name string) *app.Number {
	return &app.Number{Buffer: app.Buffer{Name: name, Ways: app.BothWays, Repeats: true}, Bits: 64}
}

var (
	malformedOptions = &app.Event{Name: "malformed_options"} // a time or a client's identifier has the wrong size
	truncatedOptions = &app.Event{Name: "truncated_options"} // the message ends before the option that ends it
)

// extendedLog asks for every message with all its fields. Otherwise the log has the gist of those that grant a lease.
var extendedLog = &setting.Setting{Key: "pinspot.dhcp-log-extended", Unit: setting.Switch, Most: 1}
