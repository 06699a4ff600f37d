package sip_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/ids/internal/proto/sip"
)

type turns = []prototest.Turn

var (
	client, server    = prototest.Client, prototest.Server
	stream, datagrams = prototest.Stream(sip.Protocol), prototest.Datagrams(sip.Protocol)
)

func lines(text ...string) string { return strings.Join(text, "\r\n") + "\r\n" }

func message(body string, head ...string) string {
	return lines(head...) + fmt.Sprintf("Content-Length: %d\r\n\r\n", len(body)) + body
}

const inviteLine = "INVITE sip:bob@b.example SIP/2.0"

var (
	offer = lines("v=0", "o=alice 1 2 IN IP4 10.0.0.1", "s=A call", "i=About it", "u=https://a.example", "e=alice@a.example",
		"p=+1 555 0100", "c=IN IP4 10.0.0.1", "b=AS:64", "t=10 20", "r=7d 1h 0 25h", "z=30 -1h 40 0", "k=prompt", "a=sendrecv",
		"m=audio 5004 RTP/AVP 0", "i=voice", "c=IN IP4 10.0.0.2", "b=AS:32", "k=clear:x", "a=rtpmap:0 PCMU/8000", "m=video 5006 RTP/AVP 31")
	invite = message(offer, inviteLine, "Via: SIP/2.0/UDP first", "Via: SIP/2.0/TCP second", "From: <sip:alice@a.example>",
		"To: <sip:bob@b.example>", "Call-ID: 1", "User-Agent: toy", "Content-Type: application/sdp")
	busy    = message("", "SIP/2.0 486 Busy Here")
	bye     = message("", "BYE sip:alice@a.example SIP/2.0")
	options = message("", "OPTIONS sip:b.example SIP/2.0")
)

// onBoth checks whole messages, which both transports must read alike.
func onBoth(t *testing.T, conversation turns, want ...string) {
	t.Helper()
	stream.Check(t, conversation, want...)
	datagrams.Check(t, conversation, want...)
}

func TestProbe(t *testing.T) {
	long := strings.Repeat("x", 5000)
	prototest.Probes(t, proto.Table.ProbeStream, 9999, map[string]string{
		invite: "sip", busy: "sip", options: "sip", "\r\n\r\n" + bye: "sip", "FROB sip:a sip/2.0\n": "sip", "INVITE sip:" + long: "sip",
		"OPTIONS ": "unknown", "OPTIONS si": "unknown", "OPTIONS sip:a SIP/2": "unknown", "SUBSCRIBE": "unknown", "SIP/2.0 20": "unknown",
		"OPTIONS *": "http", "OPTIONS sip:a HTTP/1.1\r\n": "http", "OPTIONS sip:" + long: "http", "GET ": "http", "SSH-": "ssh",
		"INFO server\r\n": "failed", "NOTIFY * HTTP/1.1\r\n": "failed", "SIP/2.0 is a protocol\r\n": "failed",
		"INVITE\rsip:a SIP/2.0\r\n": "sip", "SIP/2.0\xff 200 OK\r\n": "sip", // as the parser reads them
		strings.Repeat("\x00", 8): "failed",
	})
	prototest.Probes(t, proto.Table.ProbeDatagram, 9999, map[string]string{
		invite: "sip", busy: "sip", options: "sip", "INVITE sip:cut": "sip", "NOTIFY * HTTP/1.1\r\n": "failed", "\r\n\r\n": "failed",
	})
	prototest.Probes(t, proto.Table.ProbeDatagram, 5060, map[string]string{"\r\n\r\n": "unknown", "other": "failed"})
}

func TestACall(t *testing.T) {
	onBoth(t, turns{client(invite), server(busy), client("\r\n\r\n"), server(bye)},
		"0> sip.method: INVITE", "0> sip.via: SIP/2.0/UDP first", "0> sip.via: SIP/2.0/TCP second", "0> sip_body: "+offer,
		`0 record: {"method":"INVITE","uri":"sip:bob@b.example","version":"SIP/2.0","sdp":{"origin":"alice 1 2 IN IP4 10.0.0.1",`+
			`"session_name":"A call","session_info":"About it","uri":"https://a.example","email":"alice@a.example",`+
			`"phone_number":"+1 555 0100","connection_data":"IN IP4 10.0.0.1","bandwidths":["AS:64"],`+
			`"time_descriptions":[{"time":"10 20","repeat_time":"7d 1h 0 25h"}],"timezone":"30 -1h 40 0","encryption_key":"prompt",`+
			`"attributes":["sendrecv"],"media_descriptions":[{"media":"audio 5004 RTP/AVP 0","media_info":"voice","bandwidths":["AS:32"],`+
			`"connection_data":"IN IP4 10.0.0.2","encryption_key":"clear:x","attributes":["rtpmap:0 PCMU/8000"]},`+
			`{"media":"video 5006 RTP/AVP 31"}]},"request_line":"`+inviteLine+`"}`,
		"1< sip_stat_code: 486", `1 record: {"version":"SIP/2.0","code":"486","reason":"Busy Here","response_line":"SIP/2.0 486 Busy Here"}`,
		"2< sip.method: BYE", "!app-layer-event")
}

func TestAsPhonesWriteIt(t *testing.T) {
	onBoth(t, turns{client("INVITE  sip:[::1];x=<a b>\tSIP/2.0 \nF : Zoë\nt:\n a\n\tb\nV:\nl: 8\n\nv=0\ns=-\n")},
		"0> sip.uri: sip:[::1];x=<a b>", "0> sip.from: Zoë", "0> sip.to: a\n\tb", "0> sip.via: ", "0> sdp.session_name: -", "!app-layer-event")
	onBoth(t, turns{server(message("", "SIP/2.0 100"))}, "0< sip.stat_code: 100", "!sip.stat_msg")
}

func TestSDPAsPhonesWriteIt(t *testing.T) {
	parts := lines("--b", "Content-Type: text/plain", "", "s=not yet", "--b", "Content-Type: application/sdp", "",
		"v=0", "t=0 0", "x=unknown", "", "m=image 9 udptl t38", "a=T38FaxVersion:0", "s=late", "--b--")
	onBoth(t, turns{client(message(parts, inviteLine))}, "0> sdp.media.media: image 9 udptl t38", "0> sdp.session_name: late", "!session_name: not yet")
}

func TestEvents(t *testing.T) {
	onBoth(t, turns{client(bye), client("two lines\r\nof noise\r\n"), client(options)},
		"1> app-layer-event: invalid_data", "1 record: null", "2> sip.method: OPTIONS")
	onBoth(t, turns{client(lines(inviteLine, "From: a"))}, "0> sip.from: a", "0> app-layer-event: incomplete_data")
	onBoth(t, turns{client(invite[:len(invite)-9])}, "0> app-layer-event: incomplete_data", "0> sdp.session_name: A call")
	onBoth(t, turns{client(message("", inviteLine, "From: a\x00b"))}, "0> app-layer-event: invalid_header_value", "0> sip.from: a\x00b")
	onBoth(t, turns{client(lines(inviteLine, "l: -1", "")), client(bye)}, "0> app-layer-event: invalid_header_value", "1> sip.method: BYE")
}

func TestBoundsAreCounted(t *testing.T) {
	onBoth(t, turns{client(message("", inviteLine+strings.Repeat("\r\nv: a", 1025)))}, "0> app-layer-event: headers_too_long", "hit message_size")
	onBoth(t, turns{client(message("v=0\n"+strings.Repeat("a=b\n", 1025), inviteLine))}, "hit message_size")
	for sent, want := range map[string][]string{
		lines(inviteLine, "f: a") + strings.Repeat("x", 130<<10):         {"0> app-layer-event: headers_too_long", "0> sip.from: a", "hit message_size"},
		message("", inviteLine, "f: "+strings.Repeat("x", 64<<10)) + bye: {"0> app-layer-event: headers_too_long", "1> sip.method: BYE"},
		message(strings.Repeat("x", 200<<10), inviteLine) + bye:          {"1> sip.method: BYE", "hit body_size"},
	} {
		result := stream.Play(t, turns{client(sent)})
		for _, line := range want {
			if !result.Has(line) {
				t.Errorf("%q is not in:\n%s", line, result)
			}
		}
	}
}

func TestValuesThatAreNoText(t *testing.T) {
	for _, value := range []string{"a\x7f", "a\rb", "caf\xe9"} {
		onBoth(t, turns{client(message("", inviteLine, "s: "+value))}, "0> app-layer-event: invalid_header_value")
	}
	onBoth(t, turns{client(message("", inviteLine, "f: \"café \\\a\"\r\n\t<sip:a>"))}, "!app-layer-event")
}

func TestFrames(t *testing.T) {
	request := message("text", inviteLine, "f: a")
	onBoth(t, turns{client(request), server(busy)},
		"frame< pdu: "+busy, "frame< response.headers: Content-Length: 0\r\n", "frame< response.line: SIP/2.0 486 Busy Here\r\n",
		"frame> pdu: "+request, "frame> request.body: text", "frame> request.headers: f: a\r\nContent-Length: 4\r\n",
		"frame> request.line: "+inviteLine+"\r\n", "!response.body")
}

func TestGaps(t *testing.T) {
	inBody, inHeaders := len(invite)-20, len(inviteLine)+9
	stream.Check(t, turns{client(invite[:inBody]).ThenLoses(5), client(invite[inBody+5:] + bye)},
		"0> sdp.session_name: A call", "1> sip.method: BYE", "!app-layer-event")
	stream.Check(t, turns{client(invite[:inHeaders]).ThenLoses(5), client(invite[inHeaders+5:] + bye)},
		"0> sip.method: INVITE", "1> sip.method: BYE", "!app-layer-event")
}

func FuzzStream(f *testing.F)    { stream.Fuzz(f, [4]string{invite, busy, options, bye}) }
func FuzzDatagrams(f *testing.F) { datagrams.Fuzz(f, [4]string{invite, busy, options, bye}) }
