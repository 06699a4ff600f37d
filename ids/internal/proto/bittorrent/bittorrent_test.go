package bittorrent_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/bittorrent"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Datagrams(bittorrent.Protocol)
)

var messages = dialogue.DHT().Turns

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeDatagram, 40001, map[string]string{
		messages[0]: "bittorrent-dht", messages[3]: "bittorrent-dht", messages[5]: "bittorrent-dht", "d1:rd is only text": "failed",
	})
}

func TestRecords(t *testing.T) {
	id := func(hex string) string { return `"` + strings.Repeat(hex, 20) + `"` }
	player.Check(t, turns{client(messages[4]), client("\x41\x00 a piece of a file")},
		`0 record: {"transaction_id":"6b33","request_type":"announce_peer","request":{"id":`+id("61")+`,"info_hash":`+id("68")+
			`,"token":"6f6c64","implied_port":1,"port":6881}}`, "!app-layer-event", "!1 record")
	for message, want := range map[string]string{
		messages[1]: `{"transaction_id":"6b31","response":{"id":` + id("62") + `,"nodes":[{"id":` + id("63") + `,"ip":"192.0.2.7","port":6881}]}}`,
		messages[3]: `{"transaction_id":"6b32","response":{"id":` + id("62") + `,"values":[{"ip":"192.0.2.8","port":6882}],"token":"70617373"}}`,
		messages[5]: `{"transaction_id":"6b33","error":{"num":203,"msg":"Bad token"}}`,
	} {
		player.Check(t, turns{server(message)}, "0 record: "+want)
	}
}

func TestMalformed(t *testing.T) {
	for _, message := range []string{
		messages[0][:len(messages[0])-1],
		"d1:ade1:q4:ping1:t1:a1:y1:qe",
		"d1:ad2:id1:ae1:t1:a1:y1:qe",
		"d1:rd2:id1:ae1:y1:re",
		"d1:rd2:id99999999999999999999:ae1:t1:a1:y1:re",
		"d1:eli70000e1:ae1:t1:a1:y1:ee",
		"d1:el" + strings.Repeat("l", 20) + strings.Repeat("e", 20) + "i1e1:ae1:t1:a1:y1:ee",
	} {
		player.Check(t, turns{client(message)}, "0> app-layer-event: malformed_packet")
	}
}

func FuzzParser(f *testing.F) {
	player.Fuzz(f, [4]string(messages[:4]), [4]string(messages[2:]))
}
