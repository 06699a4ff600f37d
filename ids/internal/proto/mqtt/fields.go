package mqtt

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// addPacket adds all that rules see of a packet but the message of a PUBLISH. It returns the transaction's copy.
func addPacket(s *app.Session, tx *app.Transaction, dir app.Direction, data []byte, version uint8) packet {
	data = tx.Keep(data)
	tx.Add(packetBuffer, dir, data)
	p := decode(data, version)
	f := filler{s, tx, dir}
	f.number(typeNumber, uint8(p.kind))
	f.number(qosNumber, p.qos())
	f.number(flagsNumber, p.flags&^qosBits)
	f.reasons(p.reasons)
	switch p.kind {
	case connect:
		f.connect(&p)
	case connectAck:
		tx.AddNumber(sessionNumber, dir, app.OneIf(p.hasSession))
	case publish:
		f.text(topicBuffer, p.topic)
	case subscribe:
		f.topics(subscribeBuffer, &p)
	case unsubscribe:
		f.topics(unsubscribeBuffer, &p)
	}
	if max(p.properties.count(), p.willProperties.count()) > maxProperties {
		tx.Raise(tooManyProperties, dir)
	}
	return p
}

// A filler adds the fields that some rule reads. The record needs none of them.
type filler struct {
	*app.Session
	tx  *app.Transaction
	dir app.Direction
}

func (f filler) number(n *app.Number, value uint8) {
	if f.Wanted.Has(&n.Buffer) {
		f.tx.AddNumber(n, f.dir, uint64(value))
	}
}

// text takes an empty value for none, as Suricata does.
func (f filler) text(buffer *app.Buffer, value []byte) {
	if len(value) > 0 && f.Wanted.Has(buffer) {
		f.tx.Add(buffer, f.dir, value)
	}
}

// reasons adds each code once, however many topics have it.
func (f filler) reasons(codes []byte) {
	var seen [256]bool
	for _, code := range codes {
		if !seen[code] {
			seen[code] = true
			f.number(reasonNumber, code)
		}
	}
}

func (f filler) connect(p *packet) {
	f.number(connectFlagsNumber, p.connectFlags)
	f.text(protocolBuffer, p.protocol)
	f.text(clientBuffer, p.client)
	f.text(willTopicBuffer, p.topic)
	f.text(willMessageBuffer, p.message)
	f.text(userBuffer, p.user)
	f.text(passwordBuffer, p.password)
}

func (f filler) topics(buffer *app.Buffer, p *packet) {
	count := 0
	for topic := range p.topics() {
		count++
		if count > limit.MaxHeaders {
			f.Hits[limit.Message]++
			return
		}
		f.text(buffer, topic)
	}
}
