// Package tls reads a TLS handshake as far as it is in the clear: hellos and certificates.
package tls

import (
	"strings"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const port = 443

// Protocol is TLS, and SSL before it. The handshake is one transaction.
var Protocol = &app.Protocol{
	Name:    "tls",
	Aliases: []string{"ssl"},
	TCP: app.Transport{
		Probe:     probe,
		NewParser: func() app.Parser { return &parser{} },
		Upgrades:  []string{ldapStartTLS, "stls\r", "stls\n", "stls ", " starttls\r"},
	},
	Buffers: []*app.Buffer{
		serverNameBuffer, certificatesBuffer, subjectBuffer, issuerBuffer, serialBuffer, fingerprintBuffer, validityBuffer,
		ja3HashBuffer, ja3StringBuffer, ja3sHashBuffer, ja3sStringBuffer,
	},
	Events:  []*app.Event{invalidRecord},
	Numbers: []*app.Number{versionNumber},
	Keywords: []app.Keyword{
		{Name: "tls.version", Parse: parseVersions},
		{Name: "ssl_version", Parse: parseVersions},
		app.ContentIn("tls.subject", subjectBuffer),
		app.ContentIn("tls.issuerdn", issuerBuffer),
		{Name: "tls.fingerprint", Parse: parseFingerprint, Classic: true},
	},
	Record:            newRecord,
	RecordNeeds:       []*app.Buffer{ja3HashBuffer, ja3sHashBuffer},
	BusyPorts:         []uint16{port},
	DropsRestAtCipher: true,
}

// ldapStartTLS names the request for TLS in LDAP. POP3 and IMAP have words for it.
const ldapStartTLS = "1.3.6.1.4.1.1466.20037"

var invalidRecord = &app.Event{Name: "invalid_record_type"}

var (
	serverNameBuffer   = &app.Buffer{Name: "tls.sni", Ways: app.Requests, Aliases: []string{"tls_sni"}}
	certificatesBuffer = &app.Buffer{Name: "tls.certs", Ways: app.BothWays, Repeats: true, Listed: true}
	subjectBuffer      = &app.Buffer{Name: "tls.cert_subject", Ways: app.BothWays, Aliases: []string{"tls_cert_subject"}}
	issuerBuffer       = &app.Buffer{Name: "tls.cert_issuer", Ways: app.BothWays, Aliases: []string{"tls_cert_issuer"}}
	serialBuffer       = &app.Buffer{Name: "tls.cert_serial", Ways: app.BothWays, Aliases: []string{"tls_cert_serial"}}
	fingerprintBuffer  = &app.Buffer{Name: "tls.cert_fingerprint", Ways: app.BothWays, Lower: true, Aliases: []string{"tls_cert_fingerprint"}}
	validityBuffer     = &app.Buffer{Name: "tls.validity", Ways: app.BothWays, Hidden: true}

	ja3HashBuffer    = &app.Buffer{Name: "ja3.hash", Ways: app.Requests, Lower: true, Aliases: []string{"ja3_hash"}}
	ja3StringBuffer  = &app.Buffer{Name: "ja3.string", Ways: app.Requests, Aliases: []string{"ja3_string"}}
	ja3sHashBuffer   = &app.Buffer{Name: "ja3s.hash", Ways: app.Replies, Lower: true, Aliases: []string{"ja3s_hash"}}
	ja3sStringBuffer = &app.Buffer{Name: "ja3s.string", Ways: app.Replies, Aliases: []string{"ja3s_string"}}

	versionNumber = &app.Number{Buffer: app.Buffer{Name: "tls.version", Ways: app.BothWays, Hidden: true}, Bits: 16}
)

func parseFingerprint(r app.Rule, value string) error {
	return r.Content(fingerprintBuffer, strings.ToLower(value))
}

func probe(data []byte, ports app.Ports) app.Verdict {
	if len(data) <= recordHeaderSize {
		return app.NotThis
	}
	if data[0]&ssl2Mark != 0 {
		return probeSSL2(data)
	}
	kind := data[0]
	isRecord := kind >= changeCipherSpec && kind <= heartbeat && isRecordVersion(be.Uint16(data[1:]))
	switch {
	case !isRecord || kind != handshake && ports.Server != port:
		return app.NotThis
	case kind == handshake && data[recordHeaderSize] == serverHello:
		return app.IsReply
	}
	return app.IsEitherWay
}

func isRecordVersion(version uint16) bool { return version >= ssl3 && version <= tls13 }

// probeSSL2 looks for a hello in the old framing.
func probeSSL2(data []byte) app.Verdict {
	version := be.Uint16(data[3:])
	if data[2] == clientHello && (version == ssl2 || version >= ssl3 && version <= tls12) {
		return app.IsEitherWay
	}
	return app.NotThis
}
