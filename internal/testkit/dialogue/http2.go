package dialogue

import (
	"encoding/base64"
	"encoding/binary"
	"strings"

	"golang.org/x/net/http2/hpack"

	"github.com/pinspot/pinspot/internal/testkit/traffic"
)

// H2Preface is what a client of HTTP/2 starts with.
const H2Preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"

// The types of HTTP/2's frames.
const (
	H2Data = iota
	H2Headers
	H2Priority
	H2Reset
	H2Settings
	H2Promise
	H2Ping
	H2GoAway
	H2Window
	H2Continuation
)

// Their flags.
const (
	H2EndStream   = 0x01
	H2Ack         = 0x01
	H2EndHeaders  = 0x04
	H2Padded      = 0x08
	H2HasPriority = 0x20
)

// H2Frame returns a frame.
func H2Frame(kind, flags byte, stream uint32, payload string) string {
	return traffic.Sized(3, payload)[:3] + string([]byte{kind, flags}) + H2Word(stream) + payload
}

// H2Word returns a number as frames have it.
func H2Word(n uint32) string { return string(binary.BigEndian.AppendUint32(nil, n)) }

// H2Setting returns a frame with one setting.
func H2Setting(id byte, value uint32) string {
	return H2Frame(H2Settings, 0, 0, string([]byte{0, id})+H2Word(value))
}

// An H2Peer encodes the fields that one end sends, so it must be used in their order.
type H2Peer struct {
	*hpack.Encoder
	block strings.Builder
}

// NewH2Peer returns one with an empty table.
func NewH2Peer() *H2Peer {
	var p H2Peer
	p.Encoder = hpack.NewEncoder(&p.block)
	return &p
}

// Block encodes fields, each written as "name: value".
func (p *H2Peer) Block(fields ...string) string {
	p.block.Reset()
	for _, field := range fields {
		name, value, _ := strings.Cut(field, ": ")
		_ = p.WriteField(hpack.HeaderField{Name: name, Value: value}) // memory does not fail
	}
	return p.block.String()
}

// Message returns the frames of a whole message.
func (p *H2Peer) Message(stream uint32, body string, fields ...string) string {
	if body == "" {
		return H2Frame(H2Headers, H2EndHeaders|H2EndStream, stream, p.Block(fields...))
	}
	return H2Frame(H2Headers, H2EndHeaders, stream, p.Block(fields...)) + H2Frame(H2Data, H2EndStream, stream, body)
}

// Request returns one to www.example, which is a POST if it has a body.
func (p *H2Peer) Request(stream uint32, path, body string, fields ...string) string {
	method := "GET"
	if body != "" {
		method = "POST"
	}
	start := []string{":method: " + method, ":scheme: http", ":authority: www.example", ":path: " + path}
	return p.Message(stream, body, append(start, fields...)...)
}

// OK returns a response.
func (p *H2Peer) OK(stream uint32, body string, fields ...string) string {
	return p.Message(stream, body, append([]string{":status: 200"}, fields...)...)
}

// The first turns of a connection.
var (
	H2ClientOpening = H2Preface + H2Setting(2, 1)
	H2ServerOpening = H2Setting(3, 100) + H2Frame(H2Settings, H2Ack, 0, "")
)

// HTTP2 has a frame of each type, on streams that overlap.
func HTTP2() Dialogue {
	client, server := NewH2Peer(), NewH2Peer()
	client.SetMaxDynamicTableSize(2048)
	head := client.Block(":method: GET", ":scheme: http", ":authority: WWW.Example:8080", ":path: /a/../%62?c",
		"user-agent: toy/2", "cookie: k=v", "cookie: l=w", "accept: text/plain", "accept-encoding: gzip", "accept-language: en",
		"referer: http://origin.example/")
	requests := H2Frame(H2Headers, H2EndStream|H2Padded|H2HasPriority, 1, "\x02"+H2Word(0)+"\xc8"+head[:20]+"\x00\x00") +
		H2Frame(H2Continuation, H2EndHeaders, 1, head[20:]) +
		H2Frame(H2Window, 0, 1, H2Word(5000)) +
		client.Request(3, "/form", "user=root", "user-agent: toy/2", "content-type: text/x-form", "content-length: 9")
	page := traffic.Gzip("<html>secret page</html>")
	responses := H2Frame(H2Promise, H2EndHeaders, 1, H2Word(2)+server.Block(":method: GET", ":scheme: http", ":authority: www.example", ":path: /pushed")) +
		H2Frame(H2Headers, H2EndHeaders, 1, server.Block(":status: 200", "server: toy", "content-encoding: gzip", "set-cookie: fresh=1")) +
		H2Frame(H2Data, H2Padded, 1, "\x03"+page[:9]+"\x00\x00\x00") +
		server.Message(3, "", ":status: 302", "location: /next") +
		H2Frame(H2Data, 0, 1, page[9:]) +
		server.Message(1, "", "x-checked: yes") +
		server.OK(2, "pushed file")
	return Dialogue{Name: "http2/streams", Protocol: "http2", Port: 8080, Opening: 2, Turns: []string{
		H2ClientOpening, H2ServerOpening, requests, responses,
		H2Frame(H2Priority, 0, 5, H2Word(0)+"\x07") + client.Request(5, "/slow", "") + H2Frame(H2Ping, 0, 0, "12345678"),
		H2Frame(H2Reset, 0, 5, H2Word(7)) + H2Frame(H2GoAway, 0, 0, H2Word(5)+H2Word(11)+"bye"),
	}}
}

// H2C starts as HTTP/1.
func H2C() Dialogue {
	client, server := NewH2Peer(), NewH2Peer()
	return Dialogue{Name: "http2/upgrade", Protocol: "http2", Port: 80, Opening: 4, Turns: []string{
		traffic.Get("www.example", "/first", "Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAQAAP__"),
		"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n",
		H2ClientOpening, H2ServerOpening + server.OK(1, "the first page"),
		client.Request(3, "/second", ""), server.OK(3, "the second page"),
	}}
}

// DoH asks for one name in a path, and for another in a body.
func DoH() Dialogue {
	const kind = "application/dns-message"
	client, server := NewH2Peer(), NewH2Peer()
	query := base64.RawURLEncoding.EncodeToString([]byte(traffic.Query("path.example")))
	return Dialogue{Name: "http2/dns", Protocol: "doh2", Port: 8053, Opening: 2, Turns: []string{
		H2ClientOpening, H2ServerOpening,
		client.Request(1, "/dns-query?dns="+query, "", "accept: "+kind, "user-agent: resolver"),
		server.OK(1, traffic.Answer("path.example"), "content-type: "+kind),
		client.Request(3, "/dns-query", traffic.Query("body.example"), "content-type: "+kind),
		server.OK(3, traffic.Answer("body.example"), "content-type: "+kind),
	}}
}
