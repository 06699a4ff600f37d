// Package smb reads SMB 1 (MS-CIFS and MS-SMB) and SMB 2 and 3 (MS-SMB2), with the files and the remote procedure
// calls that they carry.
package smb

import (
	"fmt"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/dcerpc"
	"github.com/pinspot/pinspot/ids/internal/setting"
	"github.com/pinspot/pinspot/ids/internal/share"
)

// Protocol is SMB. A transaction is a request with its reply, all the reads or all the writes of an open file, or a
// call in a pipe.
var Protocol = &app.Protocol{
	Name:         "smb",
	Service:      "netbios-ssn",
	TCP:          app.Transport{Probe: probe, NewParser: func() app.Parser { return &connection{} }},
	Nests:        []*app.Protocol{dcerpc.Protocol},
	Depth:        depth,
	CarriesFiles: true,
	Buffers:      append([]*app.Buffer{shareBuffer, pipeBuffer, userBuffer, domainBuffer}, recordBuffers...),
	Numbers:      []*app.Number{versionNumber, statusNumber, functionNumber},
	Keywords:     []app.Keyword{{Name: "smb.version", Parse: parseVersion}},
	Frames:       slices.Concat(sessionFrames.all(), smb1Frames.all(), smb2Frames.all(), smb3Frames.all()),
	Settings:     thresholds.Settings(depth),
	Events: thresholds.Events(
		malformedData, malformedNTLM, unusualNTLMOrder, duplicateNegotiate, malformedDialects, fileOverlap, readRequestTooLarge,
		wrongWay[app.ToServer], wrongWay[app.ToClient], offerTooLarge[app.ToServer], offerTooLarge[app.ToClient],

		// Rules may name these. Nothing here can cause them.
		&app.Event{Name: "internal_error"}, &app.Event{Name: "record_overflow"},
		&app.Event{Name: "malformed_ntlmssp_response"}, &app.Event{Name: "truncated_file_data"},
	),
	Record: newRecord,
}

// depth has no limit, since one connection carries all that a client does for hours.
var depth = setting.Depth("app-layer.protocols.smb.stream-depth", setting.NoDepthLimit)

var thresholds = share.NewThresholds("smb")

var (
	shareBuffer  = &app.Buffer{Name: "smb.share", Aliases: []string{"smb_share"}, Ways: app.Requests}
	pipeBuffer   = &app.Buffer{Name: "smb.named_pipe", Aliases: []string{"smb_named_pipe"}, Ways: app.Requests}
	userBuffer   = &app.Buffer{Name: "smb.ntlmssp_user", Ways: app.Requests}
	domainBuffer = &app.Buffer{Name: "smb.ntlmssp_domain", Ways: app.Requests}

	versionNumber = &app.Number{Buffer: *hidden("version"), Bits: 8}
)

func parseVersion(r app.Rule, value string) error {
	if value != "1" && value != "2" {
		return fmt.Errorf("the version is %q, and must be 1, or 2 for both SMB 2 and 3", value)
	}
	return r.Compare(versionNumber, value)
}

var (
	malformedData       = &app.Event{Name: "malformed_data"}
	malformedNTLM       = &app.Event{Name: "malformed_ntlmssp_request"}
	unusualNTLMOrder    = &app.Event{Name: "unusual_ntlmssp_order"}
	duplicateNegotiate  = &app.Event{Name: "duplicate_negotiate"}
	malformedDialects   = &app.Event{Name: "negotiate_malformed_dialects"}
	fileOverlap         = &app.Event{Name: "file_overlap"}
	readRequestTooLarge = &app.Event{Name: "read_request_too_large"}

	wrongWay      = [2]*app.Event{app.ToServer: {Name: "response_to_server"}, app.ToClient: {Name: "request_to_client"}}
	offerTooLarge = [2]*app.Event{
		app.ToServer: {Name: "negotiate_max_write_size_too_large"},
		app.ToClient: {Name: "negotiate_max_read_size_too_large"},
	}
)

// A layer has the frames of one kind of message.
type layer struct {
	pdu, header, data *app.Frame
	headerSize        int
}

var (
	sessionFrames = newLayer("nbss", framingSize)
	smb1Frames    = newLayer("smb1", header1Size)
	smb2Frames    = newLayer("smb2", header2Size)
	smb3Frames    = newLayer("smb3", transformSize)
)

func newLayer(name string, headerSize int) *layer {
	return &layer{&app.Frame{Name: name + ".pdu"}, &app.Frame{Name: name + ".hdr"}, &app.Frame{Name: name + ".data"}, headerSize}
}

func (l *layer) all() []*app.Frame { return []*app.Frame{l.pdu, l.header, l.data} }

func (l *layer) mark(s *app.Session, h *share.Held) {
	h.Mark(s, l.pdu, 0, h.Size)
	h.Mark(s, l.header, 0, l.headerSize)
	h.Mark(s, l.data, l.headerSize, h.Size)
}

func probe(data []byte, ports app.Ports) app.Verdict {
	const directPort, netBIOSPort, nameSize = 445, 139, 32
	switch {
	case len(data) < openingSize:
		return app.NotThis
	case startsMessage(data):
		return senderOf(data[framingSize:])
	case data[0] == sessionRequest && data[framingSize] == nameSize:
		return app.IsRequest
	case ports.Has(directPort) || ports.Has(netBIOSPort): // the capture may start within a message
		if at, found := findMessage(data); found {
			return senderOf(data[at+framingSize:])
		}
	}
	return app.NotThis
}

func senderOf(data []byte) app.Verdict {
	m := message{Held: share.Held{Data: data}}
	switch {
	case !m.parseHeader():
		return app.IsEitherWay
	case m.isReply || m.isOplockBreak():
		return app.IsReply
	}
	return app.IsRequest
}
