// Package dcerpc recognises DCE/RPC connections. It does not read them.
package dcerpc

import "github.com/pinspot/pinspot/ids/internal/app"

// Protocol is DCE/RPC.
var Protocol = &app.Protocol{Name: "dcerpc", TCP: app.Transport{Probe: probe}}

func probe(data []byte, _ app.Ports) app.Verdict {
	const (
		majorVersion = 5
		packetTypes  = 20
		littleEndian = 0x10 // the one bit that varies in the first byte of the data representation
	)
	if len(data) < app.ProbeSize {
		return app.NotThis
	}
	if data[0] == majorVersion && data[1] == 0 && data[2] < packetTypes && data[4]&^littleEndian == 0 {
		return app.IsEitherWay
	}
	return app.NotThis
}
