package mqtt

import (
	"fmt"
	"net/netip"
	"unicode/utf8"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// maxLogged is how many bytes of a text the log has.
const maxLogged = 1024

// A record has the last packet of each kind in a transaction. Suricata's schema has no place for AUTH.
type record struct {
	Connect         *entry `json:"connect,omitempty"`
	ConnectAck      *entry `json:"connack,omitempty"`
	Publish         *entry `json:"publish,omitempty"`
	PublishAck      *entry `json:"puback,omitempty"`
	PublishReceived *entry `json:"pubrec,omitempty"`
	PublishRelease  *entry `json:"pubrel,omitempty"`
	PublishComplete *entry `json:"pubcomp,omitempty"`

	Subscribe      *subscription   `json:"subscribe,omitempty"`
	SubscribeAck   *entry          `json:"suback,omitempty"`
	Unsubscribe    *unsubscription `json:"unsubscribe,omitempty"`
	UnsubscribeAck *entry          `json:"unsuback,omitempty"`

	PingRequest  *entry `json:"pingreq,omitempty"`
	PingResponse *entry `json:"pingresp,omitempty"`
	Disconnect   *entry `json:"disconnect,omitempty"`
}

// An entry is a packet of any kind that lists no topics.
type entry struct {
	QoS    uint8 `json:"qos"`
	Retain bool  `json:"retain"`
	Dup    bool  `json:"dup"`

	Protocol *string       `json:"protocol_string,omitempty"`
	Version  *uint8        `json:"protocol_version,omitempty"`
	Client   *string       `json:"client_id,omitempty"`
	Flags    *connectFlags `json:"flags,omitempty"`
	User     *string       `json:"username,omitempty"`
	Password *string       `json:"password,omitempty"`
	Will     *will         `json:"will,omitempty"`

	HasSession *bool  `json:"session_present,omitempty"`
	ReturnCode *uint8 `json:"return_code,omitempty"`

	Topic         *string  `json:"topic,omitempty"`
	ID            *uint16  `json:"message_id,omitempty"`
	Message       *string  `json:"message,omitempty"`
	Truncated     bool     `json:"truncated,omitempty"`
	SkippedLength int      `json:"skipped_length,omitempty"`
	Reason        *uint8   `json:"reason_code,omitempty"`
	Reasons       []uint16 `json:"reason_codes,omitempty"`
	Granted       []uint16 `json:"qos_granted,omitempty"`

	Properties *propertyRecord `json:"properties,omitempty"`
}

type connectFlags struct {
	User       bool `json:"username"`
	Password   bool `json:"password"`
	WillRetain bool `json:"will_retain"`
	Will       bool `json:"will"`
	Clean      bool `json:"clean_session"`
}

type will struct {
	Topic      string          `json:"topic"`
	Message    string          `json:"message"`
	Properties *propertyRecord `json:"properties,omitempty"`
}

type subscription struct {
	QoS        uint8           `json:"qos"`
	Retain     bool            `json:"retain"`
	Dup        bool            `json:"dup"`
	ID         uint16          `json:"message_id"`
	Topics     []filter        `json:"topics,omitempty"`
	Properties *propertyRecord `json:"properties,omitempty"`
}

type filter struct {
	Topic   string `json:"topic"`
	Options uint8  `json:"qos"`
}

type unsubscription struct {
	QoS    uint8    `json:"qos"`
	Retain bool     `json:"retain"`
	Dup    bool     `json:"dup"`
	ID     uint16   `json:"message_id"`
	Topics []string `json:"topics,omitempty"`
}

func newRecord(view *app.View, _ app.Direction) app.Record {
	var version uint8
	var last [len(kindNames)][]byte
	for _, field := range view.Fields {
		switch field.Buffer {
		case &versionNumber.Buffer:
			version = field.Data[0]
		case packetBuffer:
			last[field.Data[0]>>4] = field.Data
		}
	}
	r := new(record)
	for _, data := range last {
		if data != nil {
			p := decode(data, version)
			r.add(&p, len(data), view.Settings().Int(sizeLimit))
		}
	}
	return r
}

// add takes a packet of which so many bytes were kept.
func (r *record) add(p *packet, kept, sizeLimit int) {
	if !p.isSound && !p.isCut {
		return
	}
	e := &entry{QoS: p.qos(), Retain: p.flags&retainFlag != 0, Dup: p.flags&dupFlag != 0, Properties: p.properties.record()}
	if p.hasID {
		e.ID = new(p.id)
	}
	switch p.kind {
	case connect:
		r.Connect = e.withConnect(p)
	case connectAck:
		e.HasSession, e.ReturnCode = new(p.hasSession), firstOf(p.reasons)
		r.ConnectAck = e
	case publish:
		r.Publish = e.withMessage(p, p.size+p.length-kept, p.length > sizeLimit)
	case subscribe:
		r.Subscribe = &subscription{e.QoS, e.Retain, e.Dup, p.id, filtersOf(p), e.Properties}
	case unsubscribe:
		r.Unsubscribe = &unsubscription{QoS: e.QoS, Retain: e.Retain, Dup: e.Dup, ID: p.id}
		for _, f := range filtersOf(p) {
			r.Unsubscribe.Topics = append(r.Unsubscribe.Topics, f.Topic)
		}
	case subscribeAck:
		e.Granted, e.Properties = codesOf(p), nil
		r.SubscribeAck = e
	case unsubscribeAck:
		e.Reasons, e.Properties = codesOf(p), nil
		r.UnsubscribeAck = e
	default:
		e.Reason = firstOf(p.reasons)
		r.addPlain(p.kind, e)
	}
}

func (r *record) addPlain(k kind, e *entry) {
	places := [len(kindNames)]**entry{
		publishAck: &r.PublishAck, publishReceived: &r.PublishReceived, publishRelease: &r.PublishRelease,
		publishComplete: &r.PublishComplete, pingRequest: &r.PingRequest, pingResponse: &r.PingResponse, disconnect: &r.Disconnect,
	}
	if places[k] != nil {
		*places[k] = e
	}
}

func (e *entry) withConnect(p *packet) *entry {
	has := func(flag uint8) bool { return p.connectFlags&flag != 0 }
	e.Protocol = optionalText(p.protocol)
	e.Version = new(p.version)
	e.Client = optionalText(p.client)
	e.Flags = &connectFlags{has(userFlag), has(passwordFlag), has(willRetainFlag), has(willFlag), has(cleanFlag)}
	e.User = optionalText(p.user)
	e.Password = optionalText(p.password)
	if has(willFlag) {
		e.Will = &will{shortText(p.topic, 0), shortText(p.message, 0), p.willProperties.record()}
	}
	return e
}

func (e *entry) withMessage(p *packet, notKept int, isTooLong bool) *entry {
	e.Topic = optionalText(p.topic)
	if p.isSound {
		e.Message = new(shortText(p.message, notKept))
	}
	if isTooLong {
		e.Truncated, e.SkippedLength = true, p.size+p.length
	}
	return e
}

func filtersOf(p *packet) (filters []filter) {
	for topic, options := range p.topics() {
		if len(filters) == limit.MaxHeaders {
			break
		}
		filters = append(filters, filter{shortText(topic, 0), options})
	}
	return filters
}

// codesOf widens them, since JSON would make a string of bytes.
func codesOf(p *packet) (codes []uint16) {
	for _, code := range p.reasons[:min(len(p.reasons), limit.MaxHeaders)] {
		codes = append(codes, uint16(code))
	}
	return codes
}

func firstOf(codes []byte) *uint8 {
	if len(codes) == 0 {
		return nil
	}
	return new(codes[0])
}

func optionalText(data []byte) *string {
	if data == nil {
		return nil
	}
	return new(shortText(data, 0))
}

// shortText cuts a long text between two characters, and says how much is left out. So many more bytes followed data.
func shortText(data []byte, more int) string {
	size := min(len(data), maxLogged)
	for size < len(data) && size > maxLogged-utf8.UTFMax+1 && !utf8.RuneStart(data[size]) {
		size--
	}
	start := app.Text(data[:size])
	switch leftOut := len(data) - size + more; leftOut {
	case 0:
		return start
	case 1:
		return start + "[truncated 1 additional byte]"
	default:
		return fmt.Sprintf("%s[truncated %d additional bytes]", start, leftOut)
	}
}

// Subject returns the first topic, or the client's name for itself.
func (r *record) Subject(netip.Addr) string {
	switch {
	case r.Publish != nil && r.Publish.Topic != nil:
		return *r.Publish.Topic
	case r.Subscribe != nil && len(r.Subscribe.Topics) > 0:
		return r.Subscribe.Topics[0].Topic
	case r.Connect != nil && r.Connect.Client != nil:
		return *r.Connect.Client
	}
	return ""
}
