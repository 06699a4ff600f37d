// Package rfb reads the handshake of VNC's remote framebuffer protocol (RFC 6143), in versions 3.3, 3.7 and 3.8.
package rfb

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is RFB. Its handshake is one transaction.
var Protocol = &app.Protocol{
	Name: "rfb",
	TCP:  app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	Buffers: []*app.Buffer{
		nameBuffer, versionBuffer, secretBuffer, reasonBuffer, sharedBuffer, screenBuffer,
	},
	Numbers:  []*app.Number{securityNumber, resultNumber},
	Events:   []*app.Event{malformed, unknownSecurity, unknownResult, outOfTurn, stringTooLong},
	Frames:   []*app.Frame{pduFrame},
	Settings: []*setting.Setting{stringLimit},
	Record:   newRecord,
}

// The types of security that are read.
const (
	refused = iota
	noSecurity
	vncSecurity
)

// The results of security.
const (
	succeeded = iota
	failed
	triedTooOften
	otherResult
)

var (
	nameBuffer     = &app.Buffer{Name: "rfb.name", Ways: app.Replies}
	securityNumber = &app.Number{Buffer: app.Buffer{Name: "rfb.sectype", Ways: app.Requests}, Bits: 32}
	resultNumber   = &app.Number{
		Buffer: app.Buffer{Name: "rfb.secresult", Ways: app.Replies},
		Bits:   32,
		Names:  map[string]uint64{"ok": succeeded, "fail": failed, "toomany": triedTooOften, "unknown": otherResult},
	}
)

// These serve the record.
var (
	versionBuffer = &app.Buffer{Name: "rfb.version", Ways: app.BothWays, Hidden: true}
	secretBuffer  = &app.Buffer{Name: "rfb.secret", Ways: app.BothWays, Hidden: true} // the challenge, and the response
	reasonBuffer  = &app.Buffer{Name: "rfb.reason", Ways: app.Replies, Hidden: true}
	sharedBuffer  = &app.Buffer{Name: "rfb.shared", Ways: app.Requests, Hidden: true}
	screenBuffer  = &app.Buffer{Name: "rfb.screen", Ways: app.Replies, Hidden: true}
)

var (
	malformed       = &app.Event{Name: "malformed_message"}
	unknownSecurity = &app.Event{Name: "unimplemented_security_type"}
	unknownResult   = &app.Event{Name: "unknown_security_result"}
	outOfTurn       = &app.Event{Name: "confused_state"}
	stringTooLong   = &app.Event{Name: "too_long_string"}

	pduFrame = &app.Frame{Name: "pdu"}
)

// stringLimit is how much of a name or a reason is read.
var stringLimit = &setting.Setting{
	Key: "app-layer.protocols.rfb.max-string-length", Unit: setting.Bytes, Stock: 4096, Least: 1, Most: limit.MaxMessage / 2,
}

// versionForm has a 0 for each digit.
const versionForm = "RFB 000.000\n"

// fitsVersion reports whether data agrees with a version, as far as both go.
func fitsVersion(data []byte) bool {
	for i, b := range data[:min(len(data), len(versionForm))] {
		isDigit := b >= '0' && b <= '9'
		if b != versionForm[i] && (versionForm[i] != '0' || !isDigit) {
			return false
		}
	}
	return true
}

func probe(data []byte, _ app.Ports) app.Verdict {
	switch {
	case !fitsVersion(data):
		return app.NotThis
	case len(data) < len(versionForm):
		return app.NeedsMore
	}
	return app.IsEitherWay
}
