package http2_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/http2"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	d "github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var (
	client, server = prototest.Client, prototest.Server
	player         = prototest.Stream(http2.Protocol)
)

func turnsOf(dialogue d.Dialogue) (list turns) {
	for i, data := range dialogue.Turns {
		list = append(list, []func(string) prototest.Turn{client, server}[i%2](data))
	}
	return list
}

// opens returns the first turn of a client that sends no settings, so that its first stream is the first transaction.
func opens(frames ...string) prototest.Turn { return client(d.H2Preface + strings.Join(frames, "")) }

func get(stream uint32, fields ...string) string {
	return d.NewH2Peer().Request(stream, "/", "", fields...)
}

// headers returns a frame of the first stream.
func headers(block string) string {
	return d.H2Frame(d.H2Headers, d.H2EndHeaders, 1, block)
}

func TestProbe(t *testing.T) {
	empty := d.H2Frame(d.H2Settings, 0, 0, "")
	prototest.Probes(t, proto.Table.ProbeStream, 31337, map[string]string{
		d.H2Preface: "http2", d.H2ServerOpening: "http2", empty + d.H2Frame(d.H2Window, 0, 0, d.H2Word(1)): "http2",
		"PRI * HTTP": "unknown", empty: "unknown",
		"PRI * HTTP/3.0\r\n": "failed", empty + "no frame here": "failed", d.H2Setting(99, 1): "failed",
	})
}

func TestStreams(t *testing.T) {
	player.Check(t, turnsOf(d.HTTP2()),
		`0 record: {"version":"2","http2":{"stream_id":0,"request":{"settings":[{"settings_id":"SETTINGSENABLEPUSH","settings_value":1}]}}}`,
		"2> http2.priority: 200", "2> http2.size_update: 2048", "2> http.uri: /b?c", "2> http.host: www.example",
		"2> http.cookie: k=v, l=w", "2> http.cookie: k=v; l=w", "2> http2.window: 5000", "2< http.stat_code: 200",
		"2< http.response_header: x-checked: yes", "2< whole : <html>secret page</html>",
		"3> http.request_body: user=root", "3< http.location: /next",
		"4< http.response_header: :path: /pushed", "4< file.data: pushed file",
		`5 record: {"version":"2","request_headers":[{"name":":method","value":"GET"},{"name":":scheme","value":"http"},`+
			`{"name":":authority","value":"www.example"},{"name":":path","value":"/slow"}],"hostname":"www.example","url":"/slow",`+
			`"http_method":"GET","http2":{"stream_id":5,"request":{"priority":7},"response":{"error_code":"RefusedStream"}}}`,
		"6 record: null", `7 record: {"version":"2","http2":{"stream_id":0,"response":{"error_code":"ENHANCEYOURCALM"}}}`,
		"!app-layer-event")
}

// The encoder of package hpack is the oracle, through evictions and changes of the table's size.
func TestFieldsAreThoseThatWereEncoded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	peer, frames := d.NewH2Peer(), ""
	peer.SetMaxDynamicTableSizeLimit(8192)
	var want []string
	for i := range 200 {
		if i%20 == 19 {
			peer.SetMaxDynamicTableSize(random.Uint32N(8192))
		}
		var fields []string
		for range 1 + random.IntN(8) {
			name := []string{"accept", "x-a", "x-b", "etag"}[random.IntN(4)]
			fields = append(fields, name+": "+strings.Repeat([]string{"a", "\xfe", "Z9"}[random.IntN(3)], 10*random.IntN(16)))
		}
		frames += peer.Message(uint32(2*i+1), "", fields...)
		want = append(want, fmt.Sprintf("%d> http.header.raw: %s\r\n", i, strings.Join(fields, "\r\n")))
	}
	player.Check(t, turns{opens(frames)}, append(want, "!app-layer-event")...)
}

func TestEachFaultRaisesItsEventAndHidesNothing(t *testing.T) {
	const insertsLong = "\x40\x01x\x7f\xe9\x06" // and a value of 1,000 bytes
	long := insertsLong + strings.Repeat("v", 1000)
	for event, frames := range map[string]string{
		"invalid_frame_length":         d.H2Frame(d.H2Window, 0, 1, "12345"),
		"invalid_frame_data":           headers("\x00\x7f"),
		"long_frame_data":              d.H2Frame(d.H2Data, 0, 1, strings.Repeat("x", 1<<16)),
		"data_stream_zero":             d.H2Frame(d.H2Data, 0, 0, "x"),
		"invalid_header":               headers("\x80"),
		"header_integer_overflow":      headers("\xff\xff\xff\xff\xff\xff\x7f"),
		"extra_header_data":            headers("\xff\xff\xff\xff\xff\xff\x82"),
		"header_table_overflow":        headers("\x3f\xe1\xff\x07" + strings.Repeat(long, 70)),
		"reassembly_limit_reached":     headers(strings.Repeat(long, 110)),
		"continuation_without_headers": d.H2Frame(d.H2Continuation, d.H2EndHeaders, 1, "\x82"),
		"too_long_repeated_headers":    headers(long + strings.Repeat("\xbe", 1000)),
		"too_many_headers":             headers(strings.Repeat("\x82", 1025)),
		"too_many_frames":              strings.Repeat(d.H2Frame(d.H2Data, 0, 1, ""), 1<<16+1),
		"authority_host_mismatch":      get(1, "host: other.example"),
		"userinfo_in_uri":              d.NewH2Peer().Message(1, "", ":authority: me@a"),
		"failed_decompression":         d.NewH2Peer().Request(1, "/", "\xff\xff\xff", "content-encoding: gzip"),
		"compression_bomb":             d.NewH2Peer().Request(1, "/", traffic.Gzip(traffic.Gzip(strings.Repeat("x", 2<<20))), "content-encoding: gzip, gzip"),
		"dns_request_too_long":         d.NewH2Peer().Request(1, "/", strings.Repeat("x", 1<<16), "content-type: application/dns-message"),
	} {
		lines := player.Play(t, turns{opens(frames, d.NewH2Peer().Request(3, "/next", ""))})
		if !lines.Has("> app-layer-event: "+event) || !lines.Has("> http.uri: /next") {
			t.Errorf("no %s, or no request after it:\n%s", event, lines)
		}
	}
}

func TestFaultsOfTheConversation(t *testing.T) {
	player.Check(t, turns{client("no preface" + get(1))}, "0> app-layer-event: invalid_client_magic", "1> http.uri: /")
	player.Check(t, turns{opens(get(1)), server(d.NewH2Peer().OK(1, "")), client(get(1))}, "1> app-layer-event: stream_id_reuse", "1> http.uri: /")
	player.Check(t, turns{opens(get(1)), server(d.NewH2Peer().OK(1, "x", "content-range: bytes 5-1/9"))}, "0< app-layer-event: invalid_range")
	player.Check(t, turns{opens(get(1), d.H2Frame(d.H2Data, d.H2EndStream, 1, "late"))}, "1> file.data: late")
	player.Check(t, turns{opens(headers("\x7f\x20\x05known\x84"))}, "0> app-layer-event: invalid_header", "0> http.request_header: : known", "0> http.uri: /")
}

func TestManyStreams(t *testing.T) {
	var waiting, reset string
	for i := range uint32(600) {
		waiting += get(2*i + 1)
		reset += get(2*i+1) + d.H2Frame(d.H2Reset, 0, 2*i+1, d.H2Word(8))
	}
	lines := player.Play(t, turns{opens(waiting)})
	if !lines.Has("256> app-layer-event: too_many_streams") || !lines.Has("599> http.uri: /") || !lines.Has("hit transactions") {
		t.Error("the bound on streams is not reported, or hides the last")
	}
	lines = player.Play(t, turns{opens(reset)})
	if lines.Has("too_many_streams") || lines.Has("hit transactions") || !lines.Has("599> http.uri: /") {
		t.Error("streams that were reset count as open")
	}
}

func TestDataThatCrossesAResetIsRead(t *testing.T) {
	player.Check(t, turns{opens(get(1), d.H2Frame(d.H2Reset, 0, 1, d.H2Word(8))), server(d.NewH2Peer().OK(1, "in flight"))},
		"0> http2.errorcode: 8", "0< whole : in flight", "!app-layer-event")
}

func TestGaps(t *testing.T) {
	reply := d.NewH2Peer().OK(1, "abcdef")
	player.Check(t, turns{opens(get(1)), server(reply[:len(reply)-4]).ThenLoses(2), server("ef")}, "0< file.data: abef", "0< incomplete")

	peer := d.NewH2Peer()
	lost := peer.Request(1, "/lost", "")
	player.Check(t, turns{opens(lost[:4]).ThenLoses(9), client(lost[13:] + peer.Request(3, "/found", "") + peer.Request(5, "/found", ""))},
		"0> http.uri: /found", "1> http.uri: /found", "!http.host", "!app-layer-event")
}

func FuzzParser(f *testing.F) {
	streams, dns := d.HTTP2().Turns, d.DoH().Turns
	player.Fuzz(f,
		[4]string{streams[0] + streams[2], streams[3], streams[4], streams[5]},
		[4]string{dns[0] + dns[2], dns[3], dns[4], dns[5]})
}
