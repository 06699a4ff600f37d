package quic

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

func probe(data []byte, ports app.Ports) app.Verdict {
	switch {
	case !isQUIC(data, ports.Has(port) || ports.Has(oldPort)):
		return app.NotThis
	case data[0]&longForm != 0 && ports.Client == port && ports.Server != port:
		return app.IsReply
	}
	return app.IsEitherWay
}

// isQUIC takes a packet of a known version on any port. On the usual ones it also takes the opening of another
// version, and a connection that is under way.
func isQUIC(data []byte, isOnPort bool) bool {
	const shortestOpening = 1200
	switch h, isSound := readHeader(data); {
	case !isSound:
		return false
	case h.kind == shortPacket:
		return isOnPort && looksEncrypted(data)
	default:
		return h.version.isKnown() || isOnPort && len(data) >= shortestOpening
	}
}

// looksEncrypted keeps apart what else is sent to those ports to pass firewalls, such as DNS and DTLS, whose headers have zeros.
func looksEncrypted(data []byte) bool {
	const sampled, mostZeros = 16, 2
	return len(data) >= sampled && bytes.Count(data[1:sampled], []byte{0}) <= mostZeros
}
