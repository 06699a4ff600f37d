package mqtt

import "github.com/pinspot/pinspot/ids/internal/wire"

// A kind is the type of a packet.
type kind uint8

const (
	unassigned kind = iota
	connect
	connectAck
	publish
	publishAck
	publishReceived
	publishRelease
	publishComplete
	subscribe
	subscribeAck
	unsubscribe
	unsubscribeAck
	pingRequest
	pingResponse
	disconnect
	authenticate
)

var kindNames = [...]string{
	"unassigned", "connect", "connack", "publish", "puback", "pubrec", "pubrel", "pubcomp",
	"subscribe", "suback", "unsubscribe", "unsuback", "pingreq", "pingresp", "disconnect", "auth",
}

func kindsByName() map[string]uint64 {
	kinds := map[string]uint64{}
	for k, name := range kindNames {
		kinds[name] = uint64(k)
	}
	return kinds
}

const (
	dupFlag    = 0x08
	qosBits    = 0x06
	retainFlag = 0x01
	maxQoS     = 2

	maxIntegerSize = 4
	maxInteger     = 1<<(7*maxIntegerSize) - 1
	maxHeaderSize  = 1 + maxIntegerSize
)

// A header is the fixed one that every packet has.
type header struct {
	kind   kind
	flags  uint8
	size   int // its own
	length int // of the rest
}

// readHeader fails if the header is not whole, or its length never ends.
func readHeader(data []byte) (h header, ok bool) {
	r := wire.Big(data)
	first := r.Uint8()
	h = header{kind: kind(first >> 4), flags: first & 0x0f, length: readInteger(&r)}
	h.size = len(data) - r.Len()
	return h, r.OK()
}

func (h header) qos() uint8 { return h.flags & qosBits >> 1 }

// isPlausible reports whether the flags are those that the standard allows the kind.
func (h header) isPlausible() bool {
	switch h.kind {
	case unassigned:
		return false
	case publish:
		return h.qos() <= maxQoS
	case publishRelease, subscribe, unsubscribe:
		return h.qos() == 1
	default:
		return h.flags == 0
	}
}

// readInteger reads one of seven bits a byte, lowest first.
func readInteger(r *wire.Reader) (value int) {
	const goesOn = 0x80
	for i := range maxIntegerSize {
		b := r.Uint8()
		value |= int(b&^goesOn) << (7 * i)
		if b&goesOn == 0 {
			return value
		}
	}
	r.Fail()
	return 0
}
