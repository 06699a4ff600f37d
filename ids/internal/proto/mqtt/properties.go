package mqtt

import "github.com/pinspot/pinspot/ids/internal/wire"

// properties are those of version 5, as they are on the wire.
type properties []byte

// A property has a number, a text, or a key and a text.
type property struct {
	id        uint8
	number    uint32
	key, text []byte
}

// A form is how a property's value is written.
type form uint8

const (
	unknownForm form = iota
	oneByte
	twoBytes
	fourBytes
	variable
	text
	pair
)

const userProperty, lastProperty = 38, 42

// forms is section 2.2.2.2 of the standard.
var forms = [lastProperty + 1]form{
	1: oneByte, 2: fourBytes, 3: text, 8: text, 9: text, 11: variable, 17: fourBytes, 18: text, 19: twoBytes, 21: text,
	22: text, 23: oneByte, 24: fourBytes, 25: oneByte, 26: text, 28: text, 31: text, 33: twoBytes, 34: twoBytes,
	35: twoBytes, 36: oneByte, 37: oneByte, userProperty: pair, 39: fourBytes, 40: oneByte, 41: oneByte, 42: oneByte,
}

// each visits the properties up to the first unknown one, whose size nothing tells. It reports whether those were whole.
func (list properties) each(visit func(property)) bool {
	r := wire.Big(list)
	for r.Len() > 0 {
		p := property{id: r.Uint8()}
		if p.id > lastProperty {
			break
		}
		switch forms[p.id] {
		case unknownForm:
			return true
		case oneByte:
			p.number = uint32(r.Uint8())
		case twoBytes:
			p.number = uint32(r.Uint16())
		case fourBytes:
			p.number = r.Uint32()
		case variable:
			p.number = uint32(readInteger(&r))
		case text:
			p.text = readString(&r)
		case pair:
			p.key = readString(&r)
			p.text = readString(&r)
		}
		if r.OK() {
			visit(p)
		}
	}
	return r.OK()
}

func (list properties) count() (n int) {
	list.each(func(property) { n++ })
	return n
}

// A propertyRecord has the last value of each property, and all of the user's own.
type propertyRecord struct {
	PayloadFormat        *uint32 `json:"payload_format_indicator,omitempty"`
	MessageExpiry        *uint32 `json:"message_expiry_interval,omitempty"`
	ContentType          *string `json:"content_type,omitempty"`
	ResponseTopic        *string `json:"response_topic,omitempty"`
	CorrelationData      *string `json:"correlation_data,omitempty"`
	SubscriptionID       *uint32 `json:"subscription_identifier,omitempty"`
	SessionExpiry        *uint32 `json:"session_expiry_interval,omitempty"`
	AssignedClient       *string `json:"assigned_client_identifier,omitempty"`
	ServerKeepAlive      *uint32 `json:"server_keep_alive,omitempty"`
	AuthenticationMethod *string `json:"authentication_method,omitempty"`
	AuthenticationData   *string `json:"authentication_data,omitempty"`
	WantsProblems        *uint32 `json:"request_problem_information,omitempty"`
	WillDelay            *uint32 `json:"will_delay_interval,omitempty"`
	WantsResponseInfo    *uint32 `json:"request_response_information,omitempty"`
	ResponseInfo         *string `json:"response_information,omitempty"`
	ServerReference      *string `json:"server_reference,omitempty"`
	Reason               *string `json:"reason_string,omitempty"`
	ReceiveMaximum       *uint32 `json:"receive_maximum,omitempty"`
	TopicAliasMaximum    *uint32 `json:"topic_alias_maximum,omitempty"`
	TopicAlias           *uint32 `json:"topic_alias,omitempty"`
	MaximumQoS           *uint32 `json:"maximum_qos,omitempty"`
	HasRetain            *uint32 `json:"retain_available,omitempty"`
	MaximumPacketSize    *uint32 `json:"maximum_packet_size,omitempty"`
	HasWildcards         *uint32 `json:"wildcard_subscription_available,omitempty"`
	HasSubscriptionIDs   *uint32 `json:"subscription_identifier_available,omitempty"`
	HasSharing           *uint32 `json:"shared_subscription_available,omitempty"`

	User []userRecord `json:"user_properties,omitempty"`
}

type userRecord struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (list properties) record() *propertyRecord {
	if len(list) == 0 {
		return nil
	}
	r := new(propertyRecord)
	numbers := [lastProperty + 1]**uint32{
		1: &r.PayloadFormat, 2: &r.MessageExpiry, 11: &r.SubscriptionID, 17: &r.SessionExpiry, 19: &r.ServerKeepAlive,
		23: &r.WantsProblems, 24: &r.WillDelay, 25: &r.WantsResponseInfo, 33: &r.ReceiveMaximum, 34: &r.TopicAliasMaximum,
		35: &r.TopicAlias, 36: &r.MaximumQoS, 37: &r.HasRetain, 39: &r.MaximumPacketSize, 40: &r.HasWildcards,
		41: &r.HasSubscriptionIDs, 42: &r.HasSharing,
	}
	texts := [lastProperty + 1]**string{
		3: &r.ContentType, 8: &r.ResponseTopic, 9: &r.CorrelationData, 18: &r.AssignedClient, 21: &r.AuthenticationMethod,
		22: &r.AuthenticationData, 26: &r.ResponseInfo, 28: &r.ServerReference, 31: &r.Reason,
	}
	list.each(func(p property) {
		switch {
		case forms[p.id] == text:
			*texts[p.id] = optionalText(p.text)
		case p.id != userProperty:
			*numbers[p.id] = new(p.number)
		case len(r.User) < maxProperties:
			r.User = append(r.User, userRecord{shortText(p.key, 0), shortText(p.text, 0)})
		}
	})
	return r
}
