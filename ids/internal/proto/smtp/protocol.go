// Package smtp reads an SMTP conversation (RFC 5321, with pipelining and BDAT) up to its switch to TLS: the
// envelope of each mail, its header, its links and its attachments.
package smtp

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is SMTP. A transaction is a mail, from the first command after the last one to the server's word on it.
var Protocol = &app.Protocol{
	Name:         "smtp",
	ShoutsEvents: true,
	TCP:          app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	CarriesFiles: true,
	Buffers: []*app.Buffer{
		heloBuffer, senderBuffer, recipientBuffer, fromBuffer, toBuffer, ccBuffer, subjectBuffer, dateBuffer, messageIDBuffer,
		mailerBuffer, receivedBuffer, urlBuffer, linkBuffer, attachmentBuffer, mailBuffer,
	},
	Events:   slices.Concat(conversationEvents, mailEvents, mimeEvents.List()),
	Frames:   []*app.Frame{commandFrame, replyFrame, dataFrame},
	Settings: []*setting.Setting{attachmentLimit},
	States: [2][]string{
		app.ToServer: {"request_started", "request_data", "request_complete"},
		app.ToClient: {"response_started", "response_data", "response_complete"},
	},
	Record: newRecord,
}

// inData is the state in which the mail itself has been offered, or asked for.
const inData app.State = 1

// The buffers of the envelope. A client may correct itself, and then rules see each value.
var (
	heloBuffer      = &app.Buffer{Name: "smtp.helo", Ways: app.Requests, Repeats: true, Holds: app.HostName}
	senderBuffer    = &app.Buffer{Name: "smtp.mail_from", Ways: app.Requests, Repeats: true, Holds: app.Mailbox}
	recipientBuffer = &app.Buffer{Name: "smtp.rcpt_to", Ways: app.Requests, Repeats: true, Listed: true, Holds: app.Mailbox}
)

// The buffers of the mail.
var (
	fromBuffer      = &app.Buffer{Name: "email.from", Ways: app.Requests, Repeats: true, Holds: app.Mailbox}
	toBuffer        = &app.Buffer{Name: "email.to", Ways: app.Requests, Repeats: true, Holds: app.Mailbox}
	ccBuffer        = &app.Buffer{Name: "email.cc", Ways: app.Requests, Repeats: true, Holds: app.Mailbox}
	subjectBuffer   = &app.Buffer{Name: "email.subject", Ways: app.Requests, Repeats: true}
	dateBuffer      = &app.Buffer{Name: "email.date", Ways: app.Requests, Repeats: true}
	messageIDBuffer = &app.Buffer{Name: "email.message_id", Ways: app.Requests, Repeats: true}
	mailerBuffer    = &app.Buffer{Name: "email.x_mailer", Ways: app.Requests, Repeats: true}
	receivedBuffer  = &app.Buffer{Name: "email.received", Ways: app.Requests, Repeats: true, Listed: true}
	urlBuffer       = &app.Buffer{Name: "email.url", Ways: app.Requests, Repeats: true, Listed: true}

	// linkBuffer has each URL with its scheme.
	linkBuffer       = &app.Buffer{Name: "email.link", Ways: app.Requests, Repeats: true, Hidden: true, Holds: app.Resource}
	attachmentBuffer = &app.Buffer{Name: "email.attachment", Ways: app.Requests, Repeats: true, Hidden: true}

	// mailBuffer is empty, and says that a mail was offered.
	mailBuffer = &app.Buffer{Name: "email", Ways: app.Requests, Hidden: true}
)

var (
	commandFrame = &app.Frame{Name: "command_line"}
	replyFrame   = &app.Frame{Name: "response_line"}
	dataFrame    = &app.Frame{Name: "data"}
)

var attachmentLimit = setting.BodyLimit("app-layer.protocols.smtp.inspected-tracker.content-limit")

func probe(data []byte, ports app.Ports) app.Verdict {
	const port = 25
	if ports.Server == port && bytes.HasPrefix(data, []byte("220")) {
		return app.IsReply
	}
	return app.Opens(data, app.IsRequest, "EHLO", "HELO")
}
