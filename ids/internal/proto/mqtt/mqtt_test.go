package mqtt_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/mqtt"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Stream(mqtt.Protocol)
)

var packet = dialogue.MQTTPacket

func text(s string) string { return traffic.Sized(2, s) }

// connected returns an accepted CONNECT of a version, and more turns.
func connected(version byte, more ...prototest.Turn) turns {
	opening := dialogue.MQTT(version).Turns
	return append(turns{client(opening[0]), server(opening[1])}, more...)
}

func TestProbe(t *testing.T) {
	ping := packet(0xc0)
	prototest.Probes(t, proto.Table.ProbeStream, 1883, map[string]string{ping: "mqtt", traffic.ClientHello("a.example"): "tls"})
	prototest.Probes(t, proto.Table.ProbeStream, 8000, map[string]string{
		dialogue.MQTT(5).Turns[0]: "mqtt", packet(0x10, text("MQIsdp"), "\x03"): "mqtt", packet(0x10, text("MQXX"), "\x03"): "failed", ping + ping + ping + ping: "failed",
	})
}

func TestVersion31(t *testing.T) {
	player.Check(t, turns{client(packet(0x10, text("MQIsdp"), "\x03\x02\x00\x3c", text("old"))), server(packet(0x20, "\x00\x05"))},
		"0> mqtt.protocol_version: 3", "0> mqtt.connect.clientid: old", "0> mqtt.reason_code: 5",
		`0 record: {"connect":{"qos":0,"retain":false,"dup":false,"protocol_string":"MQIsdp","protocol_version":3,"client_id":"old",`+
			`"flags":{"username":false,"password":false,"will_retain":false,"will":false,"clean_session":true}},`+
			`"connack":{"qos":0,"retain":false,"dup":false,"session_present":false,"return_code":5}}`)
}

func TestProperties(t *testing.T) {
	properties := traffic.Sized(1, "\x0b\x80\x01"+"\x26"+text("k")+text("v")+"\x09"+text("")+"\x7fnot known")
	player.Check(t, connected(5, client(packet(0x30, text("t"), properties, "m"))), "1> mqtt.publish.message: m",
		`1 record: {"publish":{"qos":0,"retain":false,"dup":false,"topic":"t","message":"m",`+
			`"properties":{"correlation_data":"","subscription_identifier":128,"user_properties":[{"key":"k","value":"v"}]}}}`)
}

func TestEachEndNumbersItsOwn(t *testing.T) {
	publish := func(topic string) string { return packet(0x32, text(topic), "\x00\x01\x00") }
	player.Check(t, connected(5, client(publish("up")), server(publish("down")), client(packet(0x40, "\x00\x01\x10")), server(packet(0x40, "\x00\x01"))),
		"1> mqtt.publish.topic: up", "1> mqtt.reason_code: 0", "2< mqtt.publish.topic: down", "2< mqtt.reason_code: 16", "!app-layer-event")
}

func TestLongMessages(t *testing.T) {
	for size, fate := range map[int]string{200_000: "xend", 1 << 20: `"truncated":true,"skipped_length":1048586}}`} {
		result := player.Play(t, connected(4, client(packet(0x30, text("t"), strings.Repeat("x", size), "end")+packet(0xc0))))
		isWhole := result.Has("1> mqtt.publish.message: " + strings.Repeat("x", size) + "end")
		if !result.Has(fate) || !result.Has("2> mqtt.type: 12") || isWhole == result.Has("hit message_size") {
			t.Errorf("for %d bytes, got %s", size, result)
		}
	}
}

func TestGaps(t *testing.T) {
	publish := packet(0x30, text("t"), "one lost two")
	player.Check(t, connected(4, client(publish[:9]).ThenLoses(5), client(publish[14:]+packet(0xc0))), "1> mqtt.publish.message: one two", "2> mqtt.type: 12")
	player.Check(t, connected(4, client("").ThenLoses(9), client(packet(0xc0)), server(packet(0x40, "\x00\x01"))), "1> mqtt.type: 12", "!app-layer-event")
	player.Check(t, connected(4, client(publish[:8])), "1> mqtt.publish.message: one", "!app-layer-event")
}

func TestEvents(t *testing.T) {
	const id = "\x00\x01"
	publish := client(packet(0x34, text("t"), id))
	for event, conversation := range map[string]turns{
		"missing_connect":       {server(packet(0x20, "\x00\x00"))},
		"unintroduced_message":  {client(packet(0xc0))},
		"double_connect":        connected(4, connected(4)...),
		"missing_publish":       connected(4, publish, server(packet(0x40, "\x00\x02"))),
		"missing_subscribe":     connected(4, publish, server(packet(0x90, id, "\x00"))),
		"missing_unsubscribe":   connected(4, server(packet(0xb0, id))),
		"invalid_qos_level":     connected(4, client(packet(0x36, text("t"), id))),
		"missing_msg_id":        connected(4, client(packet(0x32, text("t")))),
		"unassigned_msg_type":   connected(4, client(packet(0x00))),
		"malformed_traffic":     connected(4, client("\x30\xff\xff\xff\xff")),
		"too_many_transactions": connected(4, client(strings.Repeat(publish.Data, 1025))),
		"too_many_messages":     connected(4, publish, server(strings.Repeat(packet(0x50, id), 1024))),
		"too_many_properties":   connected(5, client(packet(0xe0, "\x00\x82\x04", strings.Repeat("\x01\x01", 257)))),
	} {
		if result := player.Play(t, conversation); !result.Has("app-layer-event: " + event) {
			t.Errorf("no %s in %.2000s", event, result)
		}
	}
}

func TestAMalformedPacketHidesNoOther(t *testing.T) {
	player.Check(t, connected(4, client(packet(0x82, "\x00\x01", text("a"))+packet(0x30, text("t"), "m"))),
		"1> app-layer-event: malformed_traffic", "2> mqtt.publish.message: m")
}

func FuzzParser(f *testing.F) {
	for _, version := range []byte{4, 5} {
		said := dialogue.MQTT(version).Turns
		f.Add(said[0], said[1], said[2]+said[4]+said[6]+said[8], said[3]+said[5]+said[7]+said[9], uint8(40), uint8(0))
	}
	player.Fuzz(f)
}
