package http_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids"
	"github.com/pinspot/pinspot/internal/testkit/dialogue"
	"github.com/pinspot/pinspot/internal/testkit/ruletest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

func TestEventsOfRequests(t *testing.T) {
	const rest = "\r\nHost: a\r\n\r\n"
	long := strings.Repeat("x", 20_000)
	form := "--b\r\nContent-Disposition: form-data; filename=a\r\n\r\n--b--\r\n"
	for request, event := range map[string]string{
		" GET / HTTP/1.1" + rest:                       "request_line_leading_whitespace",
		"GET\t/ HTTP/1.1" + rest:                       "method_delim_non_compliant",
		"GET /\tHTTP/1.1" + rest:                       "uri_delim_non_compliant",
		"GET / HTTP/01.1" + rest:                       "protocol_contains_extra_data",
		"GET /" + rest:                                 "request_line_missing_protocol",
		"GET /a":                                       "request_line_incomplete",
		"ODD\r\n":                                      "request_line_unknown_method",
		"ODD /\r\n":                                    "request_line_unknown_method_no_protocol",
		"ODD / HTTP/7.0" + rest:                        "request_line_unknown_method_invalid_protocol",
		"GET / HTTP/1.1\r\n\r\n":                       "missing_host_header",
		traffic.Get("a", "http://b/"):                  "host_header_ambiguous",
		traffic.Get("a:1", "http://a:2/"):              "host_header_ambiguous",
		traffic.Get("a", "http://a..b/"):               "request_uri_host_invalid",
		traffic.Get("a b", "/"):                        "request_header_host_invalid",
		traffic.Get("a:65536", "/"):                    "request_header_host_invalid",
		traffic.Get("[::g]", "/"):                      "request_header_host_invalid",
		traffic.Get("a", "/", "Authorization: Odd"):    "request_auth_unrecognized",
		traffic.Get("a", "/", "X: 1", "x: 2"):          "request_header_repetition",
		traffic.Get("a", "/", "X : 1"):                 "request_invalid_lws_after_name",
		traffic.Get("a", "/", ": 1"):                   "request_invalid_empty_name",
		traffic.Get("a", "/", "X: "+long):              "request_field_too_long",
		traffic.Get("a", "/", "Content-Length: x0"):    "content_length_extra_data_start",
		traffic.Get("a", "/", "Content-Length: 0x"):    "content_length_extra_data_end",
		traffic.Post("a", "/"+long[:5000], "x"):        "file_name_too_long",
		strings.Repeat("GET / HTTP/1.1\r\n\r\n", 1<<9): "too_many_warnings",

		traffic.Get("a", "/", "Transfer-Encoding: chunked") + "1;a\r\nx\r\n0\r\n\r\n": "request_chunk_extension",
		traffic.Post("a", "/", form, "Content-Type: multipart/form-data; boundary=b"): "multipart_no_filedata",
	} {
		if lines := player.Play(t, turns{client(request)}); !lines.Has("> app-layer-event: " + event) {
			t.Errorf("%.80q does not give %s:\n%s", request, event, lines)
		}
	}
}

func TestEventsOfResponses(t *testing.T) {
	bomb := traffic.OK(traffic.Gzip(traffic.Gzip(strings.Repeat("x", 2<<20))), "Content-Encoding: gzip, gzip")
	for response, event := range map[string]string{
		"HTTP/1.7 200 OK\r\n\r\n":                                       "response_line_invalid_protocol",
		"HTTP/1.1 20 OK\r\n\r\n":                                        "response_line_invalid_response_status",
		strings.Repeat("HTTP/1.1 100 Go\r\n\r\n", 2):                    "100_continue_already_seen",
		"HTTP/1.1 101 Go\r\nContent-Length: 0\r\n\r\n":                  "switching_proto_with_content_length",
		"HTTP/1.1 200 OK\r\nContent-Type: multipart/byteranges\r\n\r\n": "response_multipart_byteranges",
		traffic.OK("x") + traffic.OK("y"):                               "unable_to_match_response_to_request",
		traffic.OK("x", "A(: 1"):                                        "response_header_name_not_token",
		traffic.OK("x", "A: 1\rB: 2"):                                   "deformed_eol",
		traffic.OK("x", "Content-Range: bytes 5-1/9"):                   "range_invalid",
		traffic.OK("x", "Content-Range: bytes 0-9/9"):                   "range_invalid",
		traffic.OK("x", "Content-Encoding: lzma, lzma"):                 "response_too_many_lzma_layers",
		bomb:                    "compression_bomb",
		strings.Repeat(bomb, 3): "compression_bomb_limit_reached",
	} {
		lines := player.Play(t, turns{client(traffic.Get("a", "/", "Upgrade: odd")), server(response)})
		if !lines.Has("< app-layer-event: " + event) {
			t.Errorf("%.80q does not give %s:\n%s", response, event, lines)
		}
	}
}

func TestUsualRequestsRaiseNothing(t *testing.T) {
	emptyFile := "--b\r\nContent-Disposition: form-data; filename=a\r\n\r\n\r\n--b--\r\n"
	for _, request := range []string{
		traffic.Get("[2001:db8::1]:8080", "/"), traffic.Get("A_b.example.", "http://a_B.example./%2541"), "GET / HTTP/1.0\r\n\r\n",
		traffic.Get("a", "/", "Authorization: Bearer x"), "CONNECT a:443 HTTP/1.1\r\nHost: a\r\n\r\n", "NOTIFY * HTTP/1.1\r\nHost: a\r\n\r\n",
		traffic.Post("a", "/", emptyFile, "Content-Type: multipart/form-data; boundary=b"),
	} {
		player.Check(t, turns{client(request)}, "!app-layer-event")
	}
}

func TestRecordOfAPartOfAFile(t *testing.T) {
	talk := dialogue.HTTP1().Turns
	player.Check(t, turns{client(talk[0]), server(traffic.Chunked("text", 4)), client(talk[2]), server(talk[3])},
		`0 record: {"hostname":"www.example","url":"/","xff":"192.0.2.77","http_method":"GET","protocol":"HTTP/1.1","status":200,"length":12}`,
		`1 record: {"hostname":"www.example","url":"/film","content_range":{"raw":"bytes 2-5/10","start":2,"end":5,"size":10},`+
			`"http_method":"GET","protocol":"HTTP/1.1","status":206,"length":4}`, "1< incomplete")
}

func TestDecodingTwiceIsASetting(t *testing.T) {
	const rule = `alert http any any -> any any (flow:to_server; app-layer-event:http.double_encoded_uri; http.uri; content:"/b?%63"; startswith; sid:1;)`
	rules, err := ids.LoadRules(ids.RuleOptions{
		Files:    []ids.RuleFile{{Name: "twice", Data: []byte(rule)}},
		Settings: map[string]string{"double-decode-path": "yes"},
	})
	if err != nil {
		t.Fatal(err)
	}
	engine, err := ids.NewEngine(rules, ids.Options{})
	if err != nil {
		t.Fatal(err)
	}
	capture := dialogue.Capture(dialogue.Dialogue{Port: 80, Turns: []string{traffic.Get("a", "/a/%252e./%2562?%2563"), traffic.OK("")}})
	stats, err := engine.Read(t.Context(), bytes.NewReader(capture.Pcap()), func(*ids.Event) error { return nil })
	if err = errors.Join(err, engine.Close()); err != nil || stats.Alerts != 1 {
		t.Errorf("%d alerts, %v", stats.Alerts, err)
	}
	if events := ruletest.Events(t, capture, ids.Options{}, rule); len(events) > 0 {
		t.Error("it is decoded twice without the setting")
	}
}
