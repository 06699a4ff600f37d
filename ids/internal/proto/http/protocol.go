// Package http turns HTTP/1 conversations into the buffers that rules inspect.
//
// It is as lenient as servers are, since a strict parser would be a way round the rules: bare line
// feeds, spaces in a URI, folded headers and stray bytes between messages are all taken in stride.
package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Protocol is HTTP/1. A request with its response is a transaction.
var Protocol = &app.Protocol{
	Name:          "http",
	Aliases:       []string{"http1"},
	TCP:           app.Transport{Probe: probe, NewParser: newParser},
	CarriesFiles:  true,
	Buffers:       buffers,
	Keywords:      keywords,
	Record:        newRecord,
	BusyPorts:     []uint16{80},
	KeepsMessages: true,
}

// methods are those by which a request is recognised.
var methods = []string{
	"GET", "POST", "HEAD", "PUT", "DELETE", "OPTIONS", "CONNECT", "TRACE", "PATCH", "PROPFIND", "PROPPATCH", "MKCOL",
	"COPY", "MOVE", "LOCK", "UNLOCK", "CHECKOUT", "UNCHECKOUT", "CHECKIN", "UPDATE", "LABEL", "REPORT", "MKWORKSPACE",
	"MKACTIVITY", "MERGE", "INVALID", "VERSION-CONTROL", "BASELINE-CONTROL",
}

func probe(data []byte, _ app.Ports) app.Verdict {
	const longestMethod = len("BASELINE-CONTROL")
	if verdict := app.Opens(data, app.IsReply, "HTTP/1.", "HTTP/0.9"); verdict != app.NotThis {
		return verdict
	}
	word := data[:min(len(data), longestMethod+1)]
	end := bytes.IndexAny(word, " \t")
	for _, method := range methods {
		if end >= 0 && app.EqualFold(word[:end], method) {
			return app.IsRequest
		}
		if len(word) <= len(method) && app.EqualFold(word, method[:len(word)]) {
			return app.NeedsMore
		}
	}
	return app.NotThis
}
