// Package smb reads the files that SMB 2 and 3 read and write.
package smb

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/dcerpc"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is SMB. Each file is a transaction.
var Protocol = &app.Protocol{
	Name:         "smb",
	Service:      "netbios-ssn",
	TCP:          app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	Nests:        []*app.Protocol{dcerpc.Protocol},
	Depth:        depth,
	Settings:     []*setting.Setting{depth},
	CarriesFiles: true,
}

// depth has no limit, since one connection carries all that a client does for hours.
var depth = setting.Depth("app-layer.protocols.smb.stream-depth", setting.NoDepthLimit)

func probe(data []byte, _ app.Ports) app.Verdict {
	const sessionRequest, nameSize = 0x81, 32 // of NetBIOS
	asksForSession := len(data) > framingSize && data[0] == sessionRequest && data[framingSize] == nameSize
	if asksForSession || startsMessage(data) {
		return app.IsEitherWay
	}
	return app.NotThis
}

// startsMessage reports whether data starts with the framing and the magic of any version.
func startsMessage(data []byte) bool {
	const lowestMark = 0xfd // that of an encrypted message
	if len(data) < framingSize+len(magic) {
		return false
	}
	return data[framingSize] >= lowestMark && string(data[framingSize+1:framingSize+len(magic)]) == magic[1:]
}
