package websocket_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/websocket"
	d "github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Stream(websocket.Protocol)
)

const (
	text       = d.WSFinal | d.WSText
	compressed = text | d.WSCompressed
)

func TestMessages(t *testing.T) {
	chat := d.WebSocket().Turns[2:]
	player.Check(t, turns{client(chat[0]), server(chat[1]), client(chat[2]), server(d.WSFrame(d.WSFinal|5, ""))},
		"0> websocket.payload: hello server", `0 record: {"fin":true,"mask":16909060,"opcode":"text"}`,
		"1< websocket.payload: in two ", `1 record: {"fin":false,"opcode":"binary"}`, "2< websocket.payload: there?",
		"3< websocket.payload: in two fragments", "5> websocket.payload: again: a long line that is said twice",
		`6 record: {"fin":true,"opcode":"unknown-5"}`, "frame< pdu: \x89\x06there?", "!app-layer-event")
}

func TestCompression(t *testing.T) {
	packed := d.WSDeflater()("in compressed fragments")
	player.Check(t, turns{server(d.WSFrame(d.WSCompressed|d.WSText, packed[:5]) + d.WSFrame(d.WSFinal, packed[5:]))},
		"1< websocket.payload: in compressed fragments")
	player.Check(t, turns{server(d.WSFrame(compressed, traffic.Codings["deflate"]("a last block, ")+d.WSDeflater()("and more")))},
		"0< websocket.payload: a last block, and more", "!app-layer-event")
	player.Check(t, turns{server(d.WSFrame(compressed, "\xff plain"))}, "0< app-layer-event: failed_decompression", "0< websocket.payload: \xff plain")
}

func TestBoundsHideNoLaterMessage(t *testing.T) {
	long, next := strings.Repeat("x", 40_000), d.WSMasked(text, "next")
	player.Check(t, turns{client(d.WSMasked(text, long+long) + next)},
		"0> app-layer-event: skip_end_of_payload", "1> websocket.payload: next", "hit body_size")
	player.Check(t, turns{client(d.WSMasked(d.WSText, long) + d.WSMasked(0, long) + d.WSMasked(d.WSFinal, "last") + next)},
		"1> app-layer-event: reassembly_limit_reached", "2> websocket.payload: last", "3> websocket.payload: next", "hit body_size")
	deflate := d.WSDeflater()
	player.Check(t, turns{client(d.WSMasked(compressed, deflate(strings.Repeat(long, 10))) + d.WSMasked(compressed, deflate("next")))},
		"0> app-layer-event: decompression_bomb", "1> websocket.payload: next", "hit decompression")
}

func TestGaps(t *testing.T) {
	frame := d.WSMasked(text, "abcdef")
	player.Check(t, turns{client(frame[:7]).ThenLoses(2), client(frame[9:] + frame)}, "0> websocket.payload: adef", "1> websocket.payload: abcdef")
	lines := player.Play(t, turns{client(frame[:7]).ThenLoses(20), client("the end of another"), client(frame)})
	if !lines.Has("0> websocket.payload: a") || !lines.Has("1> websocket.payload: abcdef") {
		t.Error(lines)
	}
}

func TestAMessageThatNeverEndsIsShown(t *testing.T) {
	player.Check(t, turns{server(d.WSFrame(d.WSText, "in ") + d.WSFrame(0, "pieces"))}, "2< websocket.payload: in pieces")
}

func FuzzParser(f *testing.F) { player.Fuzz(f, [4]string(d.WebSocket().Turns[2:])) }
