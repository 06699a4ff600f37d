// Package quic reads the opening of a QUIC connection (RFC 9000 and 9369), of its drafts, and of Google's QUIC.
//
// The first packets are encrypted, but with keys that follow from their headers (RFC 9001), and they carry the hellos.
package quic

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls"
)

// Protocol is QUIC. Each packet that names a version is a transaction, until its sender's hello is whole.
var Protocol = &app.Protocol{
	Name:    "quic",
	UDP:     app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }, OwnPorts: []uint16{port}},
	Buffers: []*app.Buffer{versionBuffer, serverNameBuffer, userAgentBuffer, cyuHashBuffer, cyuStringBuffer, helloBuffer},
	Borrows: tls.Fingerprints,
	Events:  []*app.Event{failedDecrypt, errorOnData, cryptoTooLong, errorOnHeader},
	Record:  newRecord,
}

const port, oldPort = 443, 80

var (
	versionBuffer    = &app.Buffer{Name: "quic.version", Ways: app.BothWays, Common: true}
	serverNameBuffer = &app.Buffer{Name: "quic.sni", Ways: app.Requests, Holds: app.HostName}
	helloBuffer      = &app.Buffer{Name: "quic.hello", Ways: app.BothWays, Hidden: true} // of TLS, for the record

	// These are of Google's hello.
	userAgentBuffer = &app.Buffer{Name: "quic.ua", Ways: app.Requests}
	cyuHashBuffer   = &app.Buffer{Name: "quic.cyu.hash", Ways: app.Requests, Repeats: true, Listed: true, Lower: true, Holds: app.Digest}
	cyuStringBuffer = &app.Buffer{Name: "quic.cyu.string", Ways: app.Requests, Repeats: true, Listed: true}
)

var (
	failedDecrypt = &app.Event{Name: "failed_decrypt"}
	errorOnData   = &app.Event{Name: "error_on_data"}
	errorOnHeader = &app.Event{Name: "error_on_header"}
	cryptoTooLong = &app.Event{Name: "crypto_frag_too_long"}
)
