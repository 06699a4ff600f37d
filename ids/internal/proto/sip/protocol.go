// Package sip reads SIP over UDP and TCP (RFC 3261), and the SDP in its bodies (RFC 8866).
//
// Either end of a flow may send requests, as when a server passes on a call to a phone that has registered.
// So every buffer can have a value in both directions.
package sip

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// Protocol is SIP. Each message is a transaction of its own.
var Protocol = &app.Protocol{
	Name: "sip",
	TCP:  app.Transport{Probe: probeStream, NewParser: func() app.Parser { return &streamParser{} }},
	UDP: app.Transport{
		OwnPorts:  []uint16{port},
		Probe:     probeDatagram,
		NewParser: func() app.Parser { return app.DatagramReader(readDatagram) },
		Stateless: true,
	},
	Buffers:  slices.Concat(messageBuffers, sdpBuffers),
	Numbers:  []*app.Number{statusNumber},
	Events:   []*app.Event{invalidData, incompleteData, headersTooLong, invalidHeaderValue},
	Frames:   frames,
	Keywords: keywords,
	Record:   newRecord,
}

// The buffers of the start line.
var (
	requestLineBuffer  = &app.Buffer{Name: "sip.request_line", Ways: app.BothWays}
	methodBuffer       = &app.Buffer{Name: "sip.method", Ways: app.BothWays, Common: true}
	uriBuffer          = &app.Buffer{Name: "sip.uri", Ways: app.BothWays}
	versionBuffer      = &app.Buffer{Name: "sip.protocol", Ways: app.BothWays, Common: true}
	responseLineBuffer = &app.Buffer{Name: "sip.response_line", Ways: app.BothWays, Common: true}
	statusBuffer       = &app.Buffer{Name: "sip.stat_code", Ways: app.BothWays, Common: true}
	reasonBuffer       = &app.Buffer{Name: "sip.stat_msg", Ways: app.BothWays, Common: true}

	statusNumber = &app.Number{Buffer: app.Buffer{Name: "sip_stat_code", Ways: app.BothWays, Hidden: true}, Bits: 16}
)

// The buffers of the headers and the body. Those with an underscore are Snort's.
var (
	fromBuffer          = listed("sip.from")
	toBuffer            = listed("sip.to")
	viaBuffer           = listed("sip.via")
	userAgentBuffer     = listed("sip.user_agent")
	contentTypeBuffer   = listed("sip.content_type")
	contentLengthBuffer = listed("sip.content_length")

	headersBuffer = &app.Buffer{Name: "sip_header", Ways: app.BothWays}
	bodyBuffer    = &app.Buffer{Name: "sip_body", Ways: app.BothWays, Long: true}
)

var messageBuffers = []*app.Buffer{
	requestLineBuffer, methodBuffer, uriBuffer, versionBuffer, responseLineBuffer, statusBuffer, reasonBuffer,
	fromBuffer, toBuffer, viaBuffer, userAgentBuffer, contentTypeBuffer, contentLengthBuffer, headersBuffer, bodyBuffer,
}

// listed returns a buffer with a value for each line that has its name.
func listed(name string) *app.Buffer {
	return &app.Buffer{Name: name, Ways: app.BothWays, Repeats: true, Listed: true}
}

var (
	invalidData        = &app.Event{Name: "invalid_data"}    // where a message should start, none does
	incompleteData     = &app.Event{Name: "incomplete_data"} // a message ends within its headers or its body
	headersTooLong     = &app.Event{Name: "headers_too_long"}
	invalidHeaderValue = &app.Event{Name: "invalid_header_value"} // it has a control code or is not UTF-8, or is a length and no number
)
