// Package smtp follows an SMTP conversation to its switch to TLS, and takes the attachments out of
// each message.
package smtp

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is SMTP. Each message is a transaction.
var Protocol = &app.Protocol{
	Name:         "smtp",
	TCP:          app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	CarriesFiles: true,
	Events:       append(mimeEvents.List(), oddEndOfData),
	Settings:     []*setting.Setting{attachmentLimit},
}

var attachmentLimit = setting.BodyLimit("app-layer.protocols.smtp.inspected-tracker.content-limit")

var (
	mimeEvents = &mimeparts.Events{
		Header:          &app.Event{Name: "mime_malformed_msg"},
		Structure:       &app.Event{Name: "mime_parse_failed"},
		Base64:          &app.Event{Name: "mime_invalid_base64"},
		QuotedPrintable: &app.Event{Name: "mime_invalid_qp"},
	}
	oddEndOfData = &app.Event{Name: "abnormal_end_of_data"}
)

func probe(data []byte, ports app.Ports) app.Verdict {
	const port = 25
	if ports.Server == port && bytes.HasPrefix(data, []byte("220")) {
		return app.IsReply
	}
	return app.Opens(data, app.IsRequest, "EHLO", "HELO")
}
