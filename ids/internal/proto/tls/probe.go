package tls

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/proto/tls/handshake"
)

func probe(data []byte, ports app.Ports) app.Verdict {
	if len(data) <= recordHeaderSize {
		return app.NotThis
	}
	if data[0]&ssl2ShortHeader != 0 {
		return probeSSL2(data)
	}
	kind, version := data[0], handshake.Version(be.Uint16(data[1:]))
	switch {
	case !isRecordType(kind) || version < handshake.SSL3 || version > handshake.TLS13:
		return app.NotThis
	case kind == handshakeRecord && data[recordHeaderSize] == handshake.ServerHello:
		return app.IsReply
	case kind == handshakeRecord || ports.Server == port:
		return app.IsEitherWay
	}
	return app.NotThis
}

// probeSSL2 looks for a hello in the old framing.
func probeSSL2(data []byte) app.Verdict {
	version := handshake.Version(be.Uint16(data[3:]))
	if data[2] == ssl2ClientHello && (version == handshake.SSL2 || version >= handshake.SSL3 && version <= handshake.TLS12) {
		return app.IsEitherWay
	}
	return app.NotThis
}
