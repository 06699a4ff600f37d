// Package smtp follows an SMTP conversation to its switch to TLS, and takes the attachments out of
// each message.
package smtp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Protocol is SMTP. Each message is a transaction.
var Protocol = &app.Protocol{
	Name:         "smtp",
	TCP:          app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	CarriesFiles: true,
}

func probe(data []byte, ports app.Ports) app.Verdict {
	const port = 25
	if ports.Server == port && bytes.HasPrefix(data, []byte("220")) {
		return app.IsReply
	}
	return app.Opens(data, app.IsRequest, "EHLO", "HELO")
}
