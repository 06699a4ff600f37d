// Package http2 reads HTTP/2 in the clear (RFC 9113), and DNS over it (RFC 8484).
//
// It fills the buffers of package http, so that ordinary rules see both versions. A fault that would end a real
// connection raises an event, and reading goes on, since some peer may overlook it.
package http2

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/dns"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is HTTP/2. Each stream is a transaction, and so is each frame that is about the whole connection.
var Protocol = &app.Protocol{
	Name:         "http2",
	LogsAs:       "http",
	TCP:          app.Transport{Probe: probe, NewParser: func() app.Parser { return newParser() }},
	Nests:        []*app.Protocol{http.Protocol},
	CarriesFiles: true,
	Buffers:      []*app.Buffer{headerNameBuffer, entriesBuffer, settingsBuffer},
	Numbers: slices.Concat(
		[]*app.Number{frameTypeNumber, errorCodeNumber, priorityNumber, windowNumber, sizeUpdateNumber, streamNumber},
		settingNumbers()),
	Events:   events,
	Frames:   []*app.Frame{headerFrame, dataFrame, wholeFrame},
	Keywords: []app.Keyword{{Name: "http2.settings", Parse: parseSettings}},
	Settings: []*setting.Setting{maxStreams, maxFrames, maxTableSize, maxBlockSize},
	Record:   newRecord,
}

// DNSProtocol is what a flow becomes once it has carried a message of DNS.
var DNSProtocol = &app.Protocol{
	Name:         "doh2",
	LogsAs:       "dns",
	TCP:          app.Transport{Expected: true},
	CarriesFiles: true,
	Record:       newDNSRecord,
}

func init() {
	DNSProtocol.Nests = []*app.Protocol{Protocol, http.Protocol, dns.Protocol} // its initialiser cannot name one that leads back to it
	http.RegisterUpgrade(http.Upgrade{Name: "h2c", Protocol: Protocol, NewParser: newUpgradedParser})
}

var (
	headerFrame = &app.Frame{Name: "hdr"}
	dataFrame   = &app.Frame{Name: "data"}
	wholeFrame  = &app.Frame{Name: "pdu"}
)

const settingPrefix = "app-layer.protocols.http2."

var (
	maxStreams   = &setting.Setting{Key: settingPrefix + "max-streams", Stock: 256, Least: 1, Most: 1 << 31}
	maxFrames    = &setting.Setting{Key: settingPrefix + "max-frames", Stock: 1 << 16, Least: 1, Most: 1 << 31}
	maxTableSize = &setting.Setting{Key: settingPrefix + "max-table-size", Unit: setting.Bytes, Stock: 64 << 10, Least: firstTableSize, Most: 16 << 20}
	maxBlockSize = &setting.Setting{Key: settingPrefix + "max-reassembly-size", Unit: setting.Bytes, Stock: limit.MaxBody, Least: 1, Most: 16 << 20}
)

var (
	invalidPreface     = &app.Event{Name: "invalid_client_magic"}
	invalidFrameData   = &app.Event{Name: "invalid_frame_data"}
	invalidFrameLength = &app.Event{Name: "invalid_frame_length"}
	longFrame          = &app.Event{Name: "long_frame_data"}
	tooManyFrames      = &app.Event{Name: "too_many_frames"}
	dataOnConnection   = &app.Event{Name: "data_stream_zero"}
	streamReused       = &app.Event{Name: "stream_id_reuse"}
	tooManyStreams     = &app.Event{Name: "too_many_streams"}
	invalidUpgrade     = &app.Event{Name: "invalid_http1_settings"}

	invalidHeader     = &app.Event{Name: "invalid_header"}
	integerOverflow   = &app.Event{Name: "header_integer_overflow"}
	unreadHeaders     = &app.Event{Name: "extra_header_data"}
	tableOverflow     = &app.Event{Name: "header_table_overflow"}
	blockTooLong      = &app.Event{Name: "reassembly_limit_reached"}
	strayContinuation = &app.Event{Name: "continuation_without_headers"}
	repeatsTooLong    = &app.Event{Name: "too_long_repeated_headers"}
	tooManyHeaders    = &app.Event{Name: "too_many_headers"}
	hostMismatch      = &app.Event{Name: "authority_host_mismatch"}
	userInAuthority   = &app.Event{Name: "userinfo_in_uri"}

	invalidRange = &app.Event{Name: "invalid_range"}
	dnsTooLong   = [2]*app.Event{app.ToServer: {Name: "dns_request_too_long"}, app.ToClient: {Name: "dns_response_too_long"}}
	codingEvents = &http.CodingEvents{
		Failed:  &app.Event{Name: "failed_decompression"},
		Odd:     &app.Event{Name: "abnormal_compressed_body"},
		TooDeep: &app.Event{Name: "too_many_encoding_layers"},
		Bomb:    &app.Event{Name: "compression_bomb"},
	}

	// Rules may name it, but any nine bytes are the header of a frame.
	invalidFrameHeader = &app.Event{Name: "invalid_frame_header"}
)

var events = slices.Concat([]*app.Event{
	invalidPreface, invalidFrameHeader, invalidFrameData, invalidFrameLength, longFrame, tooManyFrames, dataOnConnection,
	streamReused, tooManyStreams, invalidUpgrade, invalidHeader, integerOverflow, unreadHeaders, tableOverflow, blockTooLong,
	strayContinuation, repeatsTooLong, tooManyHeaders, hostMismatch, userInAuthority, invalidRange,
}, dnsTooLong[:], codingEvents.List())

const preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"

func probe(data []byte, _ app.Ports) app.Verdict {
	if bytes.HasPrefix(data, []byte(preface[:app.ProbeSize])) {
		return app.Opens(data, app.IsRequest, preface[:len("PRI * HTTP/2.0")])
	}
	return probeServer(data)
}

// probeServer looks for the settings with which a server starts. If those are empty, the next frame must bear them out.
func probeServer(data []byte) app.Verdict {
	const typeOffset, settingsOfConnection = 3, "\x04\x00\x00\x00\x00"
	if len(data) < app.ProbeSize || data[0] != 0 || !bytes.HasPrefix(data[typeOffset:], []byte(settingsOfConnection)) {
		return app.NotThis
	}
	if len(data) < headerSize+settingSize {
		return app.NeedsMore
	}
	first, rest := parseFrameHeader(data), data[headerSize:]
	switch {
	case !first.isWellFormed():
		return app.NotThis
	case first.size > 0 && settingWithID(be.Uint16(rest)) != nil:
		return app.IsReply
	case first.size > 0:
		return app.NotThis
	case len(rest) < headerSize:
		return app.NeedsMore
	case parseFrameHeader(rest).isWellFormed():
		return app.IsReply
	}
	return app.NotThis
}
