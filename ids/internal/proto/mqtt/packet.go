package mqtt

import (
	"iter"

	"github.com/pinspot/pinspot/ids/internal/wire"
)

// version5 has properties, and reason codes in more packets.
const version5 = 5

// The flags of a CONNECT.
const (
	userFlag       = 0x80
	passwordFlag   = 0x40
	willRetainFlag = 0x20
	willFlag       = 0x04
	cleanFlag      = 0x02
)

// A packet is a view of the bytes of one. What it lacks is nil.
type packet struct {
	header
	version    uint8
	id         uint16
	hasID      bool
	reasons    []byte
	properties properties

	topic, message []byte // of a PUBLISH, or of the will in a CONNECT
	filters        []byte // of a SUBSCRIBE or an UNSUBSCRIBE

	protocol, client, user, password []byte
	connectFlags                     uint8
	willProperties                   properties
	hasSession                       bool

	isCut   bool // only its start was read
	isSound bool // all its fields were there
}

var success = []byte{0}

// decode reads as much of a packet as there is, in the version that the flow has, unless it names its own.
func decode(data []byte, version uint8) packet {
	h, _ := readHeader(data) // the parser has checked it
	p := packet{header: h, version: version, isCut: len(data) < h.size+h.length}
	r := wire.Big(data[h.size:])
	switch h.kind {
	case connect:
		p.readConnect(&r)
	case connectAck:
		p.hasSession = r.Uint8()&1 != 0
		p.reasons = r.Bytes(1)
		if r.Len() > 0 { // a server that refuses version 5 answers in its own
			p.properties = p.readProperties(&r)
		}
	case publish:
		p.readPublish(&r)
	case publishAck, publishReceived, publishRelease, publishComplete:
		p.readID(&r)
		p.readOutcome(&r)
	case subscribe, unsubscribe:
		p.readSubscription(&r)
	case subscribeAck, unsubscribeAck:
		p.readID(&r)
		p.properties = p.readProperties(&r)
		p.reasons = r.Rest()
	case disconnect, authenticate:
		p.readOutcome(&r)
	}
	p.isSound = r.OK()
	return p
}

func readString(r *wire.Reader) []byte { return r.Sized(2) }

func (p *packet) readID(r *wire.Reader) {
	p.id = r.Uint16()
	p.hasID = r.OK()
}

func (p *packet) readProperties(r *wire.Reader) properties {
	if p.version != version5 {
		return nil
	}
	list := properties(r.Bytes(readInteger(r)))
	if !list.each(func(property) {}) {
		r.Fail()
	}
	return list
}

func (p *packet) readConnect(r *wire.Reader) {
	const keepAliveSize, bridgeBit = 2, 0x80 // which brokers set when they connect to one another
	p.protocol = readString(r)
	p.version = r.Uint8() &^ bridgeBit
	p.connectFlags = r.Uint8()
	r.Skip(keepAliveSize)
	p.properties = p.readProperties(r)
	p.client = readString(r)
	if p.connectFlags&willFlag != 0 {
		p.willProperties = p.readProperties(r)
		p.topic = readString(r)
		p.message = readString(r)
	}
	if p.connectFlags&userFlag != 0 {
		p.user = readString(r)
	}
	if p.connectFlags&passwordFlag != 0 {
		p.password = readString(r)
	}
}

func (p *packet) readPublish(r *wire.Reader) {
	p.topic = readString(r)
	if p.qos() > 0 {
		p.readID(r)
	}
	p.properties = p.readProperties(r)
	p.message = r.Rest()
}

// readOutcome reads a reason code and properties, which may both be left out.
func (p *packet) readOutcome(r *wire.Reader) {
	if p.version != version5 && p.kind != authenticate {
		return
	}
	p.reasons = success
	if r.Len() > 0 {
		p.reasons = r.Bytes(1)
	}
	if r.Len() > 0 {
		p.properties = p.readProperties(r)
	}
}

func (p *packet) readSubscription(r *wire.Reader) {
	p.readID(r)
	p.properties = p.readProperties(r)
	p.filters = r.Rest()
	if p.kind == subscribe && r.Len() == 0 {
		r.Fail()
	}
	for r.Len() > 0 {
		p.readFilter(r)
	}
}

func (p *packet) readFilter(r *wire.Reader) (topic []byte, options uint8) {
	topic = readString(r)
	if p.kind == subscribe {
		options = r.Uint8()
	}
	return topic, options
}

// topics returns those of a SUBSCRIBE with their options, or those of an UNSUBSCRIBE.
func (p *packet) topics() iter.Seq2[[]byte, uint8] {
	return func(yield func([]byte, uint8) bool) {
		r := wire.Big(p.filters)
		for r.Len() > 0 {
			topic, options := p.readFilter(&r)
			if !r.OK() || !yield(topic, options) {
				return
			}
		}
	}
}
