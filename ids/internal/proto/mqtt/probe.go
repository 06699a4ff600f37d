package mqtt

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const (
	port                  = 1883
	firstUnprivilegedPort = 1024
)

// protocolNames open a CONNECT, after their lengths.
var protocolNames = [][]byte{[]byte("\x00\x04MQTT"), []byte("\x00\x06MQIsdp")}

// probe knows a CONNECT anywhere. On MQTT's own port, any header will do.
func probe(data []byte, ports app.Ports) app.Verdict {
	isOwnPort := ports.Server == port || ports.Client == port && ports.Server >= firstUnprivilegedPort
	if len(data) == 0 || !isOwnPort && data[0] != byte(connect)<<4 {
		return app.NotThis
	}
	h, ok := readHeader(data)
	switch {
	case !ok && len(data) < maxHeaderSize:
		return app.NeedsMore
	case !ok || h.kind == unassigned || h.qos() > maxQoS:
		return app.NotThis
	case isOwnPort:
		return senderOf(h.kind)
	}
	start := data[h.size:]
	for _, name := range protocolNames {
		if bytes.HasPrefix(start, name) {
			return app.IsRequest
		}
		if bytes.HasPrefix(name, start) {
			return app.NeedsMore
		}
	}
	return app.NotThis
}

func senderOf(k kind) app.Verdict {
	switch k {
	case connect, subscribe, unsubscribe, pingRequest:
		return app.IsRequest
	case connectAck, subscribeAck, unsubscribeAck, pingResponse:
		return app.IsReply
	default:
		return app.IsEitherWay
	}
}
