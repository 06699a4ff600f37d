package eve

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/proto/tls"
)

// HTTP is a request with its response, as far as that has come.
type HTTP struct {
	Hostname    string `json:"hostname,omitempty"`
	Port        int    `json:"http_port,omitempty"`
	URL         string `json:"url,omitempty"`
	UserAgent   string `json:"http_user_agent,omitempty"`
	ContentType string `json:"http_content_type,omitempty"`
	Referer     string `json:"http_refer,omitempty"`
	Method      string `json:"http_method,omitempty"`
	Protocol    string `json:"protocol,omitempty"`
	Status      int    `json:"status,omitempty"`
	Redirect    string `json:"redirect,omitempty"`
	Length      int64  `json:"length"`
}

func newHTTP(view *flow.View) *HTTP {
	request := func(b app.Buffer) string { return text(view.Fields.Get(b, app.ToServer)) }
	response := func(b app.Buffer) []byte { return view.Fields.Last(b, app.ToClient) }
	contentType, _, _ := bytes.Cut(response(app.HTTPContentType), []byte(";"))
	h := &HTTP{
		Hostname: request(app.HTTPHost), URL: request(app.HTTPRawURI), UserAgent: request(app.HTTPUserAgent),
		ContentType: text(contentType), Referer: request(app.HTTPReferer), Method: request(app.HTTPMethod),
		Protocol: request(app.HTTPProtocol), Redirect: text(response(app.HTTPLocation)), Length: view.BodySize,
	}
	h.Status, _ = strconv.Atoi(string(response(app.HTTPStatusCode))) // 0 leaves it out
	host := view.Fields.Get(app.HTTPRawHost, app.ToServer)
	if at := bytes.LastIndexByte(host, ':'); at >= 0 {
		port, _ := strconv.ParseUint(string(host[at+1:]), 10, 16)
		h.Port = int(port)
	}
	return h
}

// TLS is what a handshake shows in the clear.
type TLS struct {
	Subject     string `json:"subject,omitempty"`
	Issuer      string `json:"issuerdn,omitempty"`
	Serial      string `json:"serial,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	ServerName  string `json:"sni,omitempty"`
	Version     string `json:"version"`
	NotBefore   string `json:"notbefore,omitempty"`
	NotAfter    string `json:"notafter,omitempty"`
	JA3         JA3    `json:"ja3,omitzero"`
	JA3S        JA3    `json:"ja3s,omitzero"`
}

// JA3 is the fingerprint of a hello.
type JA3 struct {
	Hash   string `json:"hash"`
	String string `json:"string"`
}

// TLSBuffers are those that a TLS record needs and parsers may leave out.
var TLSBuffers = app.JA3Hash.Only() | app.JA3SHash.Only()

var tlsVersions = map[uint16]string{
	0x0002: "SSLv2", 0x0300: "SSLv3", 0x0301: "TLSv1", 0x0302: "TLS 1.1", 0x0303: "TLS 1.2", 0x0304: "TLS 1.3",
}

func newTLS(fields app.Fields) *TLS {
	client := func(b app.Buffer) string { return text(fields.Get(b, app.ToServer)) }
	server := func(b app.Buffer) string { return text(fields.Get(b, app.ToClient)) }
	t := &TLS{
		Subject: server(app.TLSSubject), Issuer: server(app.TLSIssuer), Serial: server(app.TLSSerial),
		Fingerprint: server(app.TLSFingerprint), ServerName: client(app.TLSServerName), Version: "UNDETERMINED",
		JA3: JA3{client(app.JA3Hash), client(app.JA3String)}, JA3S: JA3{server(app.JA3SHash), server(app.JA3SString)},
	}
	if chosen := fields.Get(app.TLSVersion, app.ToClient); len(chosen) == 2 {
		number := binary.BigEndian.Uint16(chosen)
		t.Version = cmp.Or(tlsVersions[number], "0x"+strconv.FormatUint(uint64(number), 16))
	}
	if times := tls.Validity(fields.Get(app.TLSValidity, app.ToClient)); !times[1].IsZero() {
		const layout = "2006-01-02T15:04:05"
		t.NotBefore, t.NotAfter = times[0].UTC().Format(layout), times[1].UTC().Format(layout)
	}
	return t
}
