// Package tls reads a TLS handshake as far as it is in the clear: hellos and certificates.
package tls

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const port = 443

// Protocol is TLS, and SSL before it. The connection is one transaction.
var Protocol = &app.Protocol{
	Name:         "tls",
	Manners:      app.Manners{ShowsBothWays: true, ClientOpens: true, Secures: true},
	ShoutsEvents: true,
	Aliases:      []string{"ssl"},
	TCP: app.Transport{
		Probe:     probe,
		NewParser: func() app.Parser { return &parser{} },
		Upgrades:  []string{ldapStartTLS, "stls\r", "stls\n", "stls ", " starttls\r"},
	},
	Buffers:  slices.Concat(helloBuffers, Fingerprints, certificateBuffers, []*app.Buffer{formerBuffer}),
	Numbers:  []*app.Number{versionNumber, stageNumber, chainLengthNumber, notBeforeNumber, notAfterNumber, expiredNumber},
	Events:   events,
	Frames:   frames,
	Keywords: keywords,
	States: [2][]string{
		app.ToServer: {"client_in_progress", "client_hello_done", "client_cert_done", "client_handshake_done", "client_finished"},
		app.ToClient: {"server_in_progress", "server_hello", "server_cert_done", "server_hello_done", "server_handshake_done", "server_finished"},
	},
	Record:            newRecord,
	BusyPorts:         []uint16{port},
	DropsRestAtCipher: true,
}

// ldapStartTLS names the request for TLS in LDAP. POP3 and IMAP have words for it.
const ldapStartTLS = "1.3.6.1.4.1.1466.20037"

// The states. The server has one more than the client, so the last two differ by direction.
const (
	helloDone app.State = iota + 1
	certificateDone
	serverFlightDone
)

var (
	handshakeDone = [2]app.State{app.ToServer: certificateDone + 1, app.ToClient: serverFlightDone + 1}
	finished      = [2]app.State{app.ToServer: certificateDone + 2, app.ToClient: serverFlightDone + 2}
)

// The buffers of a hello. The record is made from the whole one, so it needs none of the others.
var (
	helloBuffer       = &app.Buffer{Name: "tls.hello", Ways: app.BothWays, Hidden: true}
	serverNameBuffer  = &app.Buffer{Name: "tls.sni", Ways: app.Requests, Aliases: []string{"tls_sni"}, Holds: app.HostName}
	protocolsBuffer   = &app.Buffer{Name: "tls.alpn", Ways: app.BothWays, Repeats: true, Listed: true, Common: true}
	randomBuffer      = &app.Buffer{Name: "tls.random", Ways: app.BothWays}
	randomTimeBuffer  = &app.Buffer{Name: "tls.random_time", Ways: app.BothWays}
	randomBytesBuffer = &app.Buffer{Name: "tls.random_bytes", Ways: app.BothWays}

	helloBuffers = []*app.Buffer{helloBuffer, serverNameBuffer, protocolsBuffer, randomBuffer, randomTimeBuffer, randomBytesBuffer}
)

// The buffers of a chain, and of its first certificate.
var (
	certificatesBuffer = &app.Buffer{Name: "tls.certs", Ways: app.BothWays, Repeats: true, Listed: true, Holds: app.Certificate}
	subjectBuffer      = &app.Buffer{Name: "tls.cert_subject", Ways: app.BothWays, Aliases: []string{"tls_cert_subject"}}
	issuerBuffer       = &app.Buffer{Name: "tls.cert_issuer", Ways: app.BothWays, Aliases: []string{"tls_cert_issuer"}}
	serialBuffer       = &app.Buffer{Name: "tls.cert_serial", Ways: app.BothWays, Aliases: []string{"tls_cert_serial"}}
	altNamesBuffer     = &app.Buffer{Name: "tls.subjectaltname", Ways: app.Replies, Repeats: true, Listed: true}
	fingerprintBuffer  = &app.Buffer{Name: "tls.cert_fingerprint", Ways: app.BothWays, Lower: true, Aliases: []string{"tls_cert_fingerprint"}}

	certificateBuffers = []*app.Buffer{certificatesBuffer, subjectBuffer, issuerBuffer, serialBuffer, altNamesBuffer, fingerprintBuffer}
)

// formerBuffer has the name of the protocol that handed over to TLS.
var formerBuffer = &app.Buffer{Name: "tls.from_proto", Ways: app.BothWays, Hidden: true}

var (
	versionNumber     = &app.Number{Buffer: app.Buffer{Name: "tls.version", Ways: app.BothWays, Hidden: true}, Bits: 16}
	stageNumber       = &app.Number{Buffer: app.Buffer{Name: "ssl_state", Ways: app.BothWays, Repeats: true, Hidden: true}, Bits: 8}
	chainLengthNumber = &app.Number{Buffer: app.Buffer{Name: "tls.cert_chain_len", Ways: app.Replies}, Bits: 32}

	// The times are signed seconds since 1970.
	notBeforeNumber = &app.Number{Buffer: app.Buffer{Name: "tls_cert_notbefore", Ways: app.Replies, Hidden: true}, Bits: 64}
	notAfterNumber  = &app.Number{Buffer: app.Buffer{Name: "tls_cert_notafter", Ways: app.Replies, Hidden: true}, Bits: 64}
	expiredNumber   = &app.Number{Buffer: app.Buffer{Name: "tls_cert_expired", Ways: app.Replies, Hidden: true}, Bits: 8}
)

var (
	recordFrame     = &app.Frame{Name: "pdu"}
	headerFrame     = &app.Frame{Name: "hdr"}
	dataFrame       = &app.Frame{Name: "data"}
	alertFrame      = &app.Frame{Name: "alert"}
	heartbeatFrame  = &app.Frame{Name: "heartbeat"}
	ssl2RecordFrame = &app.Frame{Name: "ssl2.pdu"}
	ssl2HeaderFrame = &app.Frame{Name: "ssl2.hdr"}

	frames = []*app.Frame{recordFrame, headerFrame, dataFrame, alertFrame, heartbeatFrame, ssl2RecordFrame, ssl2HeaderFrame}
)
