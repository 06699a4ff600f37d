// Package pop3 reads a POP3 conversation (RFC 1939, 2449 and 5034) up to its switch to TLS, and takes the attachments
// out of each mail that is fetched.
package pop3

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/mimeparts"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is POP3. A command with its reply is a transaction, and so is the greeting.
var Protocol = &app.Protocol{
	Name:         "pop3",
	TCP:          app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	Depth:        depth,
	CarriesFiles: true,
	Buffers:      []*app.Buffer{commandBuffer, argumentsBuffer, statusBuffer, linesBuffer},
	Events:       append(mimeEvents.List(), tooManyCommands, commandTooLong, wrongArguments, unknownCommand, replyTooLong),
	Settings:     []*setting.Setting{depth},
	Record:       newRecord,
}

// These serve the record. Suricata has no keywords for them.
var (
	commandBuffer   = &app.Buffer{Name: "pop3.command", Ways: app.Requests, Hidden: true}
	argumentsBuffer = &app.Buffer{Name: "pop3.arguments", Ways: app.Requests, Hidden: true}
	statusBuffer    = &app.Buffer{Name: "pop3.status", Ways: app.Replies, Hidden: true}
	linesBuffer     = &app.Buffer{Name: "pop3.lines", Ways: app.Replies, Hidden: true}
)

var (
	tooManyCommands = &app.Event{Name: "too_many_transactions"}
	commandTooLong  = &app.Event{Name: "request_too_long"}
	wrongArguments  = &app.Event{Name: "incorrect_argument_count"}
	unknownCommand  = &app.Event{Name: "unknown_command"}
	replyTooLong    = &app.Event{Name: "response_too_long"}

	mimeEvents = mimeparts.NewMailEvents()
)

// Past these, Suricata raises its events. The sizes of lines count their ends.
const (
	maxUnanswered = 256
	maxCommand    = 256
	maxStatus     = 512
)

var depth = setting.Depth("app-layer.protocols.pop3.stream-depth", setting.NoDepthLimit)

// How a reply starts.
const (
	success   = "+OK"
	failure   = "-ERR"
	challenge = "+ "
)

// probe knows a greeting anywhere. It must have some text, since Redis says a bare +OK.
func probe(data []byte, ports app.Ports) app.Verdict {
	const port = 110
	if !ports.Has(port) {
		return app.Opens(data, app.IsReply, success+" ")
	}
	if verdict := app.Opens(data, app.IsReply, success, failure); verdict != app.NotThis {
		return verdict
	}
	if end := bytes.IndexAny(data[:min(len(data), app.ProbeSize)], " \r\n"); end > 0 && syntaxOf(data[:end]) != nil {
		return app.IsRequest
	}
	return app.NotThis
}
