package ldap

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/wire"
)

const (
	port        = 389
	catalogPort = 3268
)

func probeStream(data []byte, _ app.Ports) app.Verdict {
	_, verdict := measure(data)
	return verdict
}

// probeDatagram asks on other ports that all of the first message be there.
func probeDatagram(data []byte, ports app.Ports) app.Verdict {
	size, verdict := measure(data)
	isOwnPort := ports.Has(port) || ports.Has(catalogPort)
	if verdict == app.NeedsMore || size > int64(len(data)) && !isOwnPort {
		return app.NotThis
	}
	return verdict
}

// measure is the app.Measure of messages. Each is a sequence that has a number and then an operation.
func measure(data []byte) (size int64, verdict app.Verdict) {
	const sequenceTag, integerTag = 0x30, 0x02
	const longestStart = 400 // three lengths, each padded to the most that BER allows
	const longestID = 5      // with the zero that keeps a large one positive
	if len(data) > 0 && data[0] != sequenceTag {
		return 0, app.NotThis
	}
	start := data[:min(len(data), longestStart)]
	r := wire.Big(start)
	envelope := r.Header()
	size = int64(len(start)-r.Len()) + int64(envelope.Size)
	if r.Len() > 0 && r.Rest()[0] != integerTag {
		return 0, app.NotThis
	}
	id := r.Header()
	if r.OK() && (id.Size < 1 || id.Size > longestID) {
		return 0, app.NotThis
	}
	r.Skip(id.Size)
	content := r.Header()
	end := int64(len(start)-r.Len()) + int64(content.Size)
	switch {
	case !r.OK() && len(data) < longestStart:
		return 0, app.NeedsMore
	case !r.OK() || content.Class != wire.Application || !isOperation(content.Tag) || content.Size == wire.Indefinite || end > size:
		return 0, app.NotThis
	case operation(content.Tag).isRequest():
		return size, app.IsRequest
	}
	return size, app.IsReply
}
