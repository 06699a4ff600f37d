package http_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func TestEachOddityRaisesItsEventAndHidesNothing(t *testing.T) {
	const ok, chunks = "HTTP/1.1 200 OK\r\n", "\r\n4\r\ntext\r\n0\r\n\r\n"
	packed := traffic.Gzip("text")
	for response, event := range map[string]string{
		"HTTP/1.1 20 OK\r\n\r\ntext":                                        "response_invalid_status",
		ok + "no colon\r\n\r\ntext":                                         "response_field_missing_colon",
		ok + "X: 1\rContent-Encoding: gzip\r\n\r\n" + packed:                "response_header_invalid",
		ok + "Transfer-\x00Encoding: chunked\r\n" + chunks:                  "response_header_invalid",
		ok + "X: 1\r\n \r\ntext":                                            "response_header_invalid",
		ok + "X: 1\r\n Transfer-Encoding: chunked\r\n" + chunks:             "invalid_response_field_folding",
		ok + "Content-Length: +4\r\n\r\ntext":                               "invalid_content_length_field_in_response",
		ok + "Content-Length: 1\r\nContent-Length: 4\r\n\r\ntext":           "duplicate_content_length_field_in_response",
		ok + "Transfer-Encoding: chunk\r\n" + chunks:                        "invalid_transfer_encoding_value_in_response",
		ok + "Transfer-Encoding: chunked x\r\n" + chunks:                    "response_abnormal_transfer_encoding",
		"HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n" + chunks:        "response_chunked_old_proto",
		ok + "Transfer-Encoding: chunked\r\n\r\ntext":                       "invalid_response_chunk_len",
		"HTTP/1.1 304 Same\r\n\r\ntext":                                     "response_body_unexpected",
		"text":                                                              "response_body_unexpected",
		traffic.OK(packed, "Content-Encoding: gzip;"):                       "abnormal_ce_header",
		traffic.OK(packed[:3]+"\x80"+packed[4:], "Content-Encoding: gzip"):  "abnormal_compressed_body",
		ok + "X: " + strings.Repeat("x", limit.MaxMessage) + "\r\n\r\ntext": "response_field_too_long",
	} {
		lines := player.Play(t, turns{client(traffic.Get("a", "/")), server(response)})
		if !lines.Has("< app-layer-event: "+event) || !lines.Has("< file.data: text") {
			t.Errorf("%.80q does not give %s and the text:\n%s", response, event, lines)
		}
	}
}

func TestWhatIsUsualRaisesNothing(t *testing.T) {
	get := client(traffic.Get("a", "/"))
	for name, compress := range traffic.Codings {
		response := traffic.Chunked(compress("text"), 7, "Content-Encoding: "+strings.Replace(name, "zlib", "deflate", 1))
		player.Check(t, turns{get, server("HTTP/1.1 100 Go\r\n\r\n" + response)}, "0< file.data: text", "!app-layer-event")
	}
	player.Check(t, []prototest.Turn{get, server("HTTP/1.1 204 None\r\nContent-Length: 20\r\n\r\n"), get, server(traffic.OK("text"))}, "1< file.data: text")
}

func TestAStatusThatRulesOutABodyAnnouncesNone(t *testing.T) {
	const event, sized = "app-layer-event: response_body_unexpected", "HTTP/1.1 304 Same\r\nContent-Length: 20\r\n\r\n"
	get := client(traffic.Get("a", "/"))
	player.Check(t, turns{get, server(sized)}, "0< "+event)
	player.Check(t, turns{get, server("HTTP/1.1 204 None\r\nTransfer-Encoding: chunked\r\n\r\n")}, "0< "+event)
	player.Check(t, turns{get, server("HTTP/1.1 304 Same\r\n\r\n")}, "!app-layer-event")
	player.Check(t, turns{client("HEAD / HTTP/1.1\r\nHost: a\r\n\r\n"), server(sized)}, "!app-layer-event")
}

func TestAStatusLineInABodyHidesNothing(t *testing.T) {
	const rest = "HTTP/1.1 200 text\r\nX: more\r\nContent-Length: 0\r\n\r\n"
	lines := player.Play(t, turns{client(traffic.Get("a", "/")), server("<html>" + rest)})
	if !lines.Has("< file.data: <html>") || !lines.Has("< file.data: "+rest) {
		t.Error(lines)
	}
}

func TestFramingThatFillsTheWindowHidesNothing(t *testing.T) {
	packed, long := traffic.Gzip("text"), strings.Repeat("x", 3*limit.MaxBody)
	const emptyMember = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	for _, response := range []string{
		traffic.OK(packed[:3]+"\x08"+packed[4:10]+long+"\x00"+packed[10:], "Content-Encoding: gzip"),
		traffic.OK(strings.Repeat(emptyMember, 20_000)+packed, "Content-Encoding: gzip"),
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4;" + long + "\r\ntext\r\n0\r\n\r\n",
	} {
		if lines := player.Play(t, turns{client(traffic.Get("a", "/")), server(response)}); !lines.Has("< file.data: text") {
			t.Errorf("%.80q gives:\n%s", response, lines)
		}
	}
}
