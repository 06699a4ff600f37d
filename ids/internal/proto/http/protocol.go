// Package http turns HTTP/1 conversations into the buffers that rules inspect.
//
// It is as lenient as browsers and servers are, since a strict parser would be a way round the rules. All that is
// odd raises an event and puts its message in doubt. Rules then see each reading of the headers, and each that
// fits the bytes of the body, whatever the headers say.
package http

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is HTTP/1. A request with its response is a transaction.
var Protocol = &app.Protocol{
	Name:          "http",
	Manners:       app.Manners{ShowsBothWays: true, Tunnels: true},
	ShoutsEvents:  true,
	OwnName:       "http1",
	TCP:           app.Transport{Probe: probe, NewParser: newParser},
	CarriesFiles:  true,
	Buffers:       buffers,
	Events:        events,
	Keywords:      keywords,
	Settings:      []*setting.Setting{bodyLimits[app.ToServer], bodyLimits[app.ToClient], layerLimit, doubleDecodePath, doubleDecodeQuery},
	Frames:        messageFrames[:],
	States:        states,
	Record:        newRecord,
	BusyPorts:     []uint16{80},
	KeepsMessages: true,
}

var messageFrames = [2]*app.Frame{app.ToServer: {Name: "request"}, app.ToClient: {Name: "response"}}

// A state is named after the part that comes next.
var states = [2][]string{
	app.ToServer: {"request_started", "request_line", "request_headers", "request_body", "request_trailer", "request_complete"},
	app.ToClient: {"response_started", "response_line", "response_headers", "response_body", "response_trailer", "response_complete"},
}

// The states that a message is seen in. It has no transaction until its first line is whole.
const (
	atHeaders app.State = iota + 2
	atBody
	atTrailer
)

const settingPrefix = "app-layer.protocols.http.libhtp.default-config."

var (
	bodyLimits = [2]*setting.Setting{
		app.ToServer: setting.BodyLimit(settingPrefix + "request-body-limit"),
		app.ToClient: setting.BodyLimit(settingPrefix + "response-body-limit"),
	}
	layerLimit = &setting.Setting{
		Key: settingPrefix + "response-body-decompress-layer-limit", Stock: limit.MaxEncodings, Most: limit.MaxLayers, ZeroIsMost: true,
	}
	doubleDecodePath  = &setting.Setting{Key: settingPrefix + "double-decode-path", Unit: setting.Switch, Most: 1}
	doubleDecodeQuery = &setting.Setting{Key: settingPrefix + "double-decode-query", Unit: setting.Switch, Most: 1}
)

// methods are those by which a request is recognised.
var methods = []string{
	"GET", "POST", "HEAD", "PUT", "DELETE", "OPTIONS", "CONNECT", "TRACE", "PATCH", "PROPFIND", "PROPPATCH", "MKCOL",
	"COPY", "MOVE", "LOCK", "UNLOCK", "CHECKOUT", "UNCHECKOUT", "CHECKIN", "UPDATE", "LABEL", "REPORT", "MKWORKSPACE",
	"MKACTIVITY", "MERGE", "INVALID", "VERSION-CONTROL", "BASELINE-CONTROL",
}

func probe(data []byte, _ app.Ports) app.Verdict {
	const longestMethod = len("BASELINE-CONTROL")
	start := data[:min(len(data), mostFillers)]
	data = data[len(start)-len(bytes.TrimLeft(start, " \t\r\n")):]
	if verdict := app.Opens(data, app.IsReply, "HTTP/1.", "HTTP/0.9"); verdict != app.NotThis {
		return verdict
	}
	word := data[:min(len(data), longestMethod+1)]
	end := slices.IndexFunc(word, func(b byte) bool { return b == ' ' || b == '\t' })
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
