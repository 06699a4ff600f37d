// Package rdp reads the opening of a remote desktop connection (MS-RDPBCGR), until it is encrypted.
package rdp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Protocol is RDP. Each step of the opening is a transaction. As in Suricata, a flow that goes on in TLS stays RDP.
var Protocol = &app.Protocol{
	Name:    "rdp",
	TCP:     app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	Buffers: []*app.Buffer{stepBuffer, messageBuffer},
	Record:  newRecord,
}

const port = 3389

// No keyword reads these. They are for the record.
var (
	stepBuffer    = &app.Buffer{Name: "rdp.step", Ways: app.BothWays, Hidden: true}
	messageBuffer = &app.Buffer{Name: "rdp.message", Ways: app.Requests, Hidden: true}
)

// The steps, by their names in the log.
const (
	initialRequest  = "initial_request"
	initialResponse = "initial_response"
	connectRequest  = "connect_request"
	connectResponse = "connect_response"
	certificateSent = "tls_handshake"
)

// probe takes any packet of ISO transport on the usual port. Others use that transport too, so elsewhere it wants
// a request with a cookie or with a list of ways to encrypt.
func probe(data []byte, ports app.Ports) app.Verdict {
	const negotiationRequest, negotiationSize = 1, 8
	const optionsStart = packetHeaderSize + requestHeaderSize
	switch {
	case len(data) < packetHeaderSize+2 || data[0] != packetVersion || data[1] != 0:
		return app.NotThis
	case data[packetHeaderSize+1]&codeBits != requestCode:
		if ports.Has(port) {
			return app.IsEitherWay
		}
		return app.NotThis
	case ports.Has(port):
		return app.IsRequest
	}
	optionsSize := int(be.Uint16(data[2:])) - optionsStart
	switch {
	case optionsSize < negotiationSize || int(data[packetHeaderSize]) != requestHeaderSize-1+optionsSize:
		return app.NotThis
	case len(data) < optionsStart+negotiationSize:
		return app.NeedsMore
	case data[optionsStart] == negotiationRequest, bytes.HasPrefix(data[optionsStart:], []byte("Cookie: ")):
		return app.IsRequest
	}
	return app.NotThis
}
