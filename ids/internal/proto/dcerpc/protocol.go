// Package dcerpc reads DCE/RPC (The Open Group's C706, and MS-RPCE) on TCP, on UDP and in the pipes of SMB.
package dcerpc

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is DCE/RPC. A call or a bind, with its reply, is a transaction.
var Protocol = &app.Protocol{
	Name:     "dcerpc",
	TCP:      app.Transport{Probe: probeStream, NewParser: func() app.Parser { return &streamParser{} }},
	UDP:      app.Transport{Probe: probeDatagram, NewParser: func() app.Parser { return &datagramParser{} }},
	Buffers:  []*app.Buffer{stubBuffer, interfaceBuffer, callBuffer, requestBuffer, replyBuffer, contextsBuffer},
	Numbers:  []*app.Number{operationNumber, versionNumber},
	Frames:   []*app.Frame{pduFrame, headerFrame, dataFrame},
	Keywords: keywords,
	Settings: []*setting.Setting{stubLimit, pipeStubLimit},
	Record:   newRecord,
}

// What rules inspect. Each may have a second value, where receivers differ on what a call means.
var (
	stubBuffer = &app.Buffer{Name: "dcerpc.stub_data", Aliases: []string{"dce_stub_data"}, Ways: app.BothWays, Repeats: true, Long: true}

	// interfaceBuffer has a UUID, and then 1 if it was bound in a first fragment.
	interfaceBuffer = hidden("dcerpc.iface")
	versionNumber   = &app.Number{Buffer: *hidden("dcerpc.iface version"), Bits: 16}
	operationNumber = &app.Number{Buffer: *hidden("dcerpc.opnum"), Bits: 16}
)

// What only the record needs. Their layouts are in record.go.
var (
	callBuffer     = hidden("dcerpc call")
	requestBuffer  = hidden("dcerpc request")
	replyBuffer    = hidden("dcerpc reply")
	contextsBuffer = hidden("dcerpc contexts")
)

func hidden(name string) *app.Buffer {
	return &app.Buffer{Name: name, Ways: app.BothWays, Repeats: true, Hidden: true}
}

var (
	pduFrame    = &app.Frame{Name: "pdu"}
	headerFrame = &app.Frame{Name: "hdr"}
	dataFrame   = &app.Frame{Name: "data"}
)

var (
	stubLimit     = newStubLimit("app-layer.protocols.dcerpc.max-stub-size")
	pipeStubLimit = newStubLimit("app-layer.protocols.smb.dcerpc.max-stub-size")
)

func newStubLimit(key string) *setting.Setting {
	return &setting.Setting{Key: key, Unit: setting.Bytes, Stock: 1 << 20, Least: 1, Most: limit.LargestBody}
}

func probeStream(data []byte, _ app.Ports) app.Verdict {
	if len(data) < app.ProbeSize || !MayStart(data[:app.ProbeSize]) {
		return app.NotThis
	}
	return kind(data[2]).verdict()
}

func probeDatagram(data []byte, _ app.Ports) app.Verdict {
	d, ok := parseDatagram(data)
	if !ok || !d.isUsual {
		return app.NotThis
	}
	return d.kind.verdict()
}
