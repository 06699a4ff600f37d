// Package mqtt reads MQTT 3.1, 3.1.1 and 5.
//
// A transaction is a packet with its acknowledgments. As in Suricata, rules see all of them in the direction of the
// first, so that one rule can test both a CONNECT and what came of it.
package mqtt

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// Protocol is MQTT.
var Protocol = &app.Protocol{
	Name: "mqtt",
	TCP:  app.Transport{Probe: probe, NewParser: func() app.Parser { return &parser{} }},
	Buffers: []*app.Buffer{
		protocolBuffer, clientBuffer, userBuffer, passwordBuffer, willTopicBuffer, willMessageBuffer,
		topicBuffer, messageBuffer, subscribeBuffer, unsubscribeBuffer, packetBuffer,
	},
	Numbers:  []*app.Number{typeNumber, qosNumber, flagsNumber, versionNumber, reasonNumber, connectFlagsNumber, sessionNumber},
	Keywords: keywords,
	Events: []*app.Event{
		missingConnect, missingPublish, missingSubscribe, missingUnsubscribe, doubleConnect, unintroduced, invalidQoS,
		missingID, unassignedType, tooManyTransactions, malformed, tooManyMessages, tooManyProperties,
	},
	Frames:   []*app.Frame{pduFrame, headerFrame, dataFrame},
	Settings: []*setting.Setting{sizeLimit},
	Record:   newRecord,
}

var (
	protocolBuffer    = &app.Buffer{Name: "mqtt.connect.protocol_string", Ways: app.Requests, Common: true}
	clientBuffer      = &app.Buffer{Name: "mqtt.connect.clientid", Ways: app.Requests}
	userBuffer        = &app.Buffer{Name: "mqtt.connect.username", Ways: app.Requests}
	passwordBuffer    = &app.Buffer{Name: "mqtt.connect.password", Ways: app.Requests}
	willTopicBuffer   = &app.Buffer{Name: "mqtt.connect.willtopic", Ways: app.Requests}
	willMessageBuffer = &app.Buffer{Name: "mqtt.connect.willmessage", Ways: app.Requests}
	topicBuffer       = &app.Buffer{Name: "mqtt.publish.topic", Ways: app.BothWays}
	messageBuffer     = &app.Buffer{Name: "mqtt.publish.message", Ways: app.BothWays, Long: true}
	subscribeBuffer   = &app.Buffer{Name: "mqtt.subscribe.topic", Ways: app.Requests, Repeats: true, Listed: true}
	unsubscribeBuffer = &app.Buffer{Name: "mqtt.unsubscribe.topic", Ways: app.Requests, Repeats: true, Listed: true}

	// packetBuffer has the start of each packet, which the record reads again.
	packetBuffer = &app.Buffer{Name: "mqtt.packet", Ways: app.BothWays, Repeats: true, Hidden: true}
)

var (
	typeNumber    = &app.Number{Buffer: perPacket("mqtt.type", app.BothWays, false), Bits: 8, Names: kindsByName()}
	reasonNumber  = &app.Number{Buffer: perPacket("mqtt.reason_code", app.BothWays, false), Bits: 8}
	flagsNumber   = &app.Number{Buffer: perPacket("mqtt.flags", app.Requests, true), Bits: 8}
	qosNumber     = &app.Number{Buffer: perPacket("mqtt.qos", app.Requests, true), Bits: 8, Names: map[string]uint64{"0": 0, "1": 1, "2": 2}}
	versionNumber = &app.Number{Buffer: app.Buffer{Name: "mqtt.protocol_version", Ways: app.Requests}, Bits: 8}

	connectFlagsNumber = &app.Number{Buffer: app.Buffer{Name: "mqtt.connect.flags", Ways: app.Requests, Hidden: true}, Bits: 8}
	sessionNumber      = &app.Number{
		Buffer: app.Buffer{Name: "mqtt.connack.session_present", Ways: app.BothWays, Hidden: true},
		Bits:   8,
		Names:  app.YesOrNo,
	}
)

// perPacket returns the buffer of a number that each packet of a transaction may have.
func perPacket(name string, ways app.Ways, hasOwnSyntax bool) app.Buffer {
	return app.Buffer{Name: name, Ways: ways, Repeats: true, Listed: true, Hidden: hasOwnSyntax}
}

var (
	missingConnect      = &app.Event{Name: "missing_connect"}
	missingPublish      = &app.Event{Name: "missing_publish"}
	missingSubscribe    = &app.Event{Name: "missing_subscribe"}
	missingUnsubscribe  = &app.Event{Name: "missing_unsubscribe"}
	doubleConnect       = &app.Event{Name: "double_connect"}
	unintroduced        = &app.Event{Name: "unintroduced_message"}
	invalidQoS          = &app.Event{Name: "invalid_qos_level"}
	missingID           = &app.Event{Name: "missing_msg_id"}
	unassignedType      = &app.Event{Name: "unassigned_msg_type"}
	tooManyTransactions = &app.Event{Name: "too_many_transactions"}
	malformed           = &app.Event{Name: "malformed_traffic"}
	tooManyMessages     = &app.Event{Name: "too_many_messages"}
	tooManyProperties   = &app.Event{Name: "too_many_properties"}
)

// Past these, Suricata raises its events.
const (
	maxUnacknowledged = 1024
	maxPackets        = 1024 // in a transaction
	maxProperties     = 256
)

var (
	pduFrame    = &app.Frame{Name: "pdu"}
	headerFrame = &app.Frame{Name: "header"}
	dataFrame   = &app.Frame{Name: "data"}
)

// sizeLimit is how much of a packet is read, after its fixed header.
var sizeLimit = &setting.Setting{Key: "app-layer.protocols.mqtt.max-msg-length", Unit: setting.Bytes, Stock: 1 << 20, Least: 1, Most: maxInteger + 1}
