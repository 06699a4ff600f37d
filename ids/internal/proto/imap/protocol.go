// Package imap recognises IMAP (RFC 9051), and follows it only as far as a switch to TLS.
package imap

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Protocol is IMAP. It has no transactions.
var Protocol = &app.Protocol{
	Name: "imap",
	TCP:  app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
}

var greetings = []string{"* OK ", "* PREAUTH ", "* BYE ", "* NO ", "* BAD ", "* LIST ", "* ESEARCH ", "* STATUS ", "* FLAGS "}

// probe knows what a server says unasked, and a client that asks what it can do. Any word may be a tag, so
// the probe does not wait for what follows one.
func probe(data []byte, _ app.Ports) app.Verdict {
	const longestTag = 16
	tag, _, hasTag := bytes.Cut(data[:min(len(data), longestTag+1)], []byte(" "))
	if hasTag && bytes.ContainsAny(tag, "0123456789") && app.HasPrefixFold(data[len(tag):], " CAPABILITY") {
		return app.IsRequest
	}
	return app.Opens(data, app.IsReply, greetings...)
}
