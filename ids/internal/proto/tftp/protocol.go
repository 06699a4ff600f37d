// Package tftp reads TFTP (RFC 1350), with the options for the size of blocks and of windows (RFC 2348, RFC 7440).
package tftp

import "github.com/pinspot/pinspot/ids/internal/app"

const port = 69

// Protocol is TFTP. A request is a transaction, and so is the transfer, which most servers start from a new port.
var Protocol = &app.Protocol{
	Name: "tftp",
	UDP: app.Transport{
		Probe: probe, NewParser: func() app.Parser { return &parser{} },
		OwnPorts: []uint16{port}, RelatedPorts: []uint16{port},
	},
	CarriesFiles: true,
	Buffers:      []*app.Buffer{requestBuffer},
	Record:       newRecord,
}

// requestBuffer has the request as it was sent, for the record.
var requestBuffer = &app.Buffer{Name: "tftp.request", Ways: app.BothWays, Hidden: true}
