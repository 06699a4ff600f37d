package krb5

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

const port = 88

// markSize is that of the length before each message on TCP.
const markSize = 4

func probeStream(data []byte, ports app.Ports) app.Verdict {
	if _, verdict := measure(data); verdict != app.IsEitherWay {
		return verdict
	}
	return probeMessage(data[markSize:], ports)
}

// probeMessage takes only the messages of a KDC on other ports, where the rest open other protocols.
func probeMessage(data []byte, ports app.Ports) app.Verdict {
	kind, verdict := peek(data)
	switch {
	case verdict != app.IsEitherWay:
		return app.NotThis
	case kind == asRequest || kind == tgsRequest:
		return app.IsRequest
	case kind == asReply || kind == tgsReply || kind == errorReply:
		return app.IsReply
	}
	return ports.Service(port)
}

// measure is the app.Measure of a stream.
func measure(data []byte) (size int64, verdict app.Verdict) {
	r := wire.Big(data)
	size = markSize + int64(r.Uint32())
	switch {
	case len(data) > 0 && data[0] != 0: // no KDC takes 16 MiB
		return 0, app.NotThis
	case !r.OK():
		return 0, app.NeedsMore
	}
	_, verdict = peek(data[markSize:min(size, int64(len(data)))])
	if verdict == app.NeedsMore && size <= int64(len(data)) {
		return 0, app.NotThis
	}
	return size, verdict
}

// peek judges the start that all messages have: their type, a sequence, and in its first field the version.
func peek(data []byte) (messageType, app.Verdict) {
	const longestStart, longestNumber, version = 64, 8, 5
	const tagBits, constructedApplication = 0x1f, 0x60
	if len(data) == 0 {
		return 0, app.NeedsMore
	}
	kind := messageType(data[0] & tagBits)
	if data[0]&^tagBits != constructedApplication || kind.name() == "" {
		return 0, app.NotThis
	}
	r := wire.Big(data[:min(len(data), longestStart)])
	r.Header()
	sequence, first, number := r.Header(), r.Header(), r.Header()
	value := r.Uint(min(max(number.Size, 1), longestNumber))
	switch {
	case !r.OK() && len(data) < longestStart:
		return 0, app.NeedsMore
	case sequence.Is(wire.Universal, wire.Sequence) && first.Class == wire.Context && number.Is(wire.Universal, wire.Integer) && value == version:
		return kind, app.IsEitherWay
	}
	return 0, app.NotThis
}
