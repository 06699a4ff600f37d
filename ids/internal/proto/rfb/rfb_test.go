package rfb_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/rfb"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Stream(rfb.Protocol)
)

const (
	v33, v37, v38 = "RFB 003.003\n", "RFB 003.007\n", "RFB 003.008\n"
	secret        = "0123456789abcdef"
	screen        = "\x00\x02\x00\x01\x08\x08\x01\x00\x00\x07\x00\x07\x00\x03\x00\x03\x06\x00\x00\x00"
)

// handshake takes turns, the server's first.
func handshake(messages ...string) (conversation turns) {
	for i, message := range messages {
		conversation = append(conversation, turns{server(message), client(message)}[i%2])
	}
	return conversation
}

func desktop(name string) string { return screen + traffic.Sized(4, name) }

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 7000, map[string]string{v38: "rfb", "RFB 003.889\n": "rfb", "RFB 003.0": "unknown", "RFB is a word\n": "failed"})
}

func TestEachVersionWithoutAPassword(t *testing.T) {
	for _, conversation := range []turns{
		handshake(v38, v33, "\x00\x00\x00\x01", "\x01", desktop("mine")),
		handshake(v38, v37, "\x01\x01", "\x01\x01", desktop("mine")),
		handshake(v38, v38, "\x01\x01", "\x01", "\x00\x00\x00\x00", "\x01", desktop("mine")),
	} {
		player.Check(t, conversation, "0> rfb.sectype: 1", "0< rfb.name: mine", "!app-layer-event")
	}
}

func TestWrongPassword(t *testing.T) {
	player.Check(t, handshake(v38, v38, "\x01\x02", "\x02", secret, secret, "\x00\x00\x00\x01"+traffic.Sized(4, "no")), "0< rfb.secresult: 1",
		`0 record: {"server_protocol_version":{"major":"003","minor":"008"},"client_protocol_version":{"major":"003","minor":"008"},`+
			`"authentication":{"security_type":2,"vnc":{"challenge":"30313233343536373839616263646566","response":"30313233343536373839616263646566"},`+
			`"security_result":"FAIL"},"server_security_failure_reason":"no"}`)
	player.Check(t, handshake(v38, v38, "\x00"+traffic.Sized(4, "busy")), "0< rfb.reason: busy")
}

func TestEvents(t *testing.T) {
	for event, conversation := range map[string]turns{
		"0> app-layer-event: malformed_message":           handshake(v38, "RFB 003,008\n"),
		"0> app-layer-event: unimplemented_security_type": handshake(v38, v38, "\x01\x13", "\x13"),
		"0< app-layer-event: unknown_security_result":     handshake(v38, v38, "\x01\x01", "\x01", "\x00\x00\x00\x09"),
		"0> app-layer-event: confused_state":              handshake(v38, v38+"\x02"),
		"0< app-layer-event: too_long_string":             handshake(v38, v37, "\x01\x01", "\x01\x01", desktop(strings.Repeat("x", 4097))),
	} {
		player.Check(t, conversation, event, "{Encrypted:false Switching:false Stopped:true}")
	}
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string{"", v38, v33, "\x00\x00\x00\x00\x00\x00\x00\x02no"}, [4]string{"", v38, v38, "\x01\x02"})
}

// FuzzHandshake has enough turns to reach the end of one.
func FuzzHandshake(f *testing.F) {
	f.Add(strings.Join([]string{v38, v38, "\x01\x02", "\x02", secret, secret, "\x00\x00\x00\x00", "\x01", desktop("mine")}, "|"))
	f.Fuzz(func(t *testing.T, messages string) { player.Check(t, handshake(strings.Split(messages, "|")...)) })
}
