package http_test

import (
	"strings"
	"testing"

	"github.com/pinspot/pinspot/ids/internal/proto"
	"github.com/pinspot/pinspot/ids/internal/proto/http"
	"github.com/pinspot/pinspot/ids/internal/proto/prototest"
	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

type turns = []prototest.Turn

var client, server = prototest.Client, prototest.Server

var player = prototest.Stream(http.Protocol)

func TestProbe(t *testing.T) {
	prototest.Probes(t, proto.Table.ProbeStream, 31337, map[string]string{
		"GET / HTTP/1.1": "http", "get\t/": "http", "\r\n GET /": "http", "\nHTTP/1.1 ": "http", "HTTP/1.0 200": "http", "BASELINE-CONTROL /": "http",
		"GET": "unknown", "BASELINE-CONTROL": "unknown", "GETAWAY / HTTP/1.1": "failed", "HTTP/2.0 200 OK\r\n": "failed",
	})
}

func TestBuffersAndRecord(t *testing.T) {
	player.Check(t, turns{
		client("GET /a/../%62?c HTTP/1.1\r\nHost: WWW.Example:8080\r\nCookie: k=v\r\nX: 1\r\nx: 2\r\n folded\r\n\r\n"),
		server("HTTP/1.1 302 Found\r\nLocation: /next\r\nContent-Type: a/b; c\r\nContent-Length: 2\r\n\r\nhi"),
	},
		"0> http.method: GET", "0> http.uri.raw: /a/../%62?c", "0> http.uri: /b?c",
		"0> http.header: Host: WWW.Example:8080\r\nX: 1, 2 folded\r\n", "0> http.cookie: k=v", "0> http.host: www.example",
		"0< http.stat_code: 302", "0< http.location: /next", "0< file.name: /b", "0< file.data: hi",
		`0 record: {"hostname":"www.example","http_port":8080,"url":"/a/../%62?c","http_content_type":"a/b","http_method":"GET",`+
			`"protocol":"HTTP/1.1","status":302,"redirect":"/next","length":2}`,
		"0< whole /b: hi")
}

func TestBodies(t *testing.T) {
	get := client(traffic.Get("a", "/f"))
	player.Check(t, turns{get, server(traffic.Chunked(traffic.Gzip("text"), 3, "Content-Encoding: GZIP"))}, "0< file.data: text", "0< whole /f: text")
	player.Check(t, turns{get, server(traffic.OK("text", "Content-Encoding: gzip"))}, "0< file.data: text")
	player.Check(t, turns{get, server(traffic.OK("x", `Content-Disposition: attachment; filename="a b"`))}, "0< file.name: a b")
	player.Check(t, turns{client("GET /f\r\n\r\n"), server("plain")}, "0< file.data: plain")
	player.Check(t, turns{get, server("HTTP/1.1 304 Same\r\nContent-Length: 4\r\n\r\n"), get, server(traffic.OK("text"))}, "1< file.data: text")
}

func TestFormsGiveTheirFiles(t *testing.T) {
	form := "--b\r\nContent-Disposition: form-data; name=f; filename=\"d/up\"\r\n\r\nfile\r\n" +
		"--b\r\nContent-Disposition: form-data; name=g\r\n\r\nfield\r\n--b--\r\n"
	const kind = "Content-Type: multipart/form-data; boundary=b"
	want := []string{"0> http.request_body: " + form, "0> file.name: d/up", "0> file.data: file", "!file.data: field", "0> whole up: file", "0> whole : field"}
	player.Check(t, turns{client(traffic.Post("a", "/", form, kind))}, want...)
	player.Check(t, turns{client(traffic.Post("a", "/", traffic.Gzip(form), kind, "Content-Encoding: gzip"))}, want...)
}

func TestGaps(t *testing.T) {
	get := client(traffic.Get("a", "/f"))
	player.Check(t, turns{get, server("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nab").ThenLoses(2), server("ef"), get, server(traffic.OK("next"))},
		"0< file.data: abef", "0< incomplete", "1< whole /f: next")
	player.Check(t, turns{client("GET /lost HTTP/1.1\r\nHo").ThenLoses(9), client("x\r\n\r\n"), get}, "0> http.uri: /lost", "1> http.uri: /f")
}

func TestSwitches(t *testing.T) {
	const switching = "{Encrypted:false Switching:true Stopped:false}"
	connect := client("CONNECT a:443 HTTP/1.1\r\n\r\n")
	player.Check(t, turns{connect, server("HTTP/1.1 200 OK\r\n\r\n")}, "0> http.host: a", switching)
	player.Check(t, turns{connect, server("HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")}, "!Switching")
	player.Check(t, turns{client(traffic.Get("a", "/", "Upgrade: websocket")), server("HTTP/1.1 101 OK\r\nUpgrade: WebSocket\r\n\r\n")}, switching)
}

func TestEndlessHeadersAreCounted(t *testing.T) {
	player.Check(t, turns{client("GET / HTTP/1.1\r\nX: " + strings.Repeat("x", 130<<10))}, "hit message_size")
}

func FuzzParser(f *testing.F) {
	form := "--b\r\nContent-Disposition: form-data; filename=a\r\n\r\nx\r\n--b--\r\n"
	player.Fuzz(f, [4]string{
		traffic.Post("a:1", "/%41/../b?c", "body"), traffic.Chunked(traffic.Gzip("text"), 9, "Content-Encoding: gzip"),
		traffic.Post("a", "/", form, "Content-Type: multipart/form-data; boundary=b"), "HTTP/1.1 100 Go\r\n\r\n" + traffic.OK("x"),
	})
}
