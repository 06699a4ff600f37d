package dialogue

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// MQTTPacket returns one with a first byte, which has its type and its flags.
func MQTTPacket(first byte, fields ...string) string {
	rest := strings.Join(fields, "")
	return string(binary.AppendUvarint([]byte{first}, uint64(len(rest)))) + rest
}

// MQTT returns a client of version 4 (that is, 3.1.1) or 5 that subscribes, publishes and is sent a message.
func MQTT(version byte) Dialogue {
	text := func(s string) string { return traffic.Sized(2, s) }
	in5 := func(s string) string {
		if version < 5 {
			return ""
		}
		return s
	}
	properties := func(list string) string { return in5(traffic.Sized(1, list)) }
	none := properties("")
	const withAllButRetain, keepAlive = "\xc6", "\x00\x3c"
	return Dialogue{Name: fmt.Sprint("mqtt/", version), Protocol: "mqtt", Port: 1883, Opening: 2, Turns: []string{
		MQTTPacket(0x10, text("MQTT"), string([]byte{version}), withAllButRetain, keepAlive, properties("\x21\x00\x14"), text("sensor-7"),
			properties("\x18\x00\x00\x00\x05"), text("status/7"), text("gone"), text("alice"), text("opensesame")),
		MQTTPacket(0x20, "\x01\x00", properties("\x12"+text("given"))),
		MQTTPacket(0x82, "\x00\x01", none, text("orders/#"), "\x01", text("news"), "\x00"),
		MQTTPacket(0x90, "\x00\x01", none, "\x01\x80"),
		MQTTPacket(0x35, text("heat/7"), "\x00\x02", properties("\x03"+text("text/plain")+"\x26"+text("unit")+text("C")), "21.5"),
		MQTTPacket(0x50, "\x00\x02", in5("\x10")),
		MQTTPacket(0x62, "\x00\x02"),
		MQTTPacket(0x70, "\x00\x02") + MQTTPacket(0x32, text("orders/7"), "\x00\x09", none, "reboot"),
		MQTTPacket(0x40, "\x00\x09") + MQTTPacket(0xa2, "\x00\x03", none, text("news")),
		MQTTPacket(0xb0, "\x00\x03", none, in5("\x11")),
		MQTTPacket(0xc0),
		MQTTPacket(0xd0),
	}}
}
