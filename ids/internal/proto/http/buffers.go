package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const crlf = "\r\n"

// valueBuffers lists, for each direction, the headers whose value is a buffer.
var valueBuffers = [2][]struct {
	name   string
	buffer app.Buffer
}{
	app.ToServer: {
		{"user-agent", app.HTTPUserAgent}, {"cookie", app.HTTPCookie}, {"accept", app.HTTPAccept},
		{"accept-encoding", app.HTTPAcceptEncoding}, {"accept-language", app.HTTPAcceptLanguage},
		{"referer", app.HTTPReferer}, {"connection", app.HTTPConnection},
		{"content-type", app.HTTPContentType}, {"content-length", app.HTTPContentLength},
	},
	app.ToClient: {
		{"server", app.HTTPServer}, {"set-cookie", app.HTTPCookie}, {"location", app.HTTPLocation},
		{"connection", app.HTTPConnection}, {"content-type", app.HTTPContentType}, {"content-length", app.HTTPContentLength},
	},
}

var (
	cookieHeader = [2]string{"cookie", "set-cookie"}
	lineBuffer   = [2]app.Buffer{app.HTTPRequestHeader, app.HTTPResponseHeader}
)

// addHeaderBuffers adds the buffers that a block of headers or trailers gives.
func (m *side) addHeaderBuffers(s *app.Session, list headers, raw []byte) {
	tx, size := m.tx, 0
	for _, h := range list {
		size += len(h.name) + len(": ") + len(h.value) + len(crlf)
	}
	text := tx.Reserve(size)
	for _, h := range list {
		if !h.is(cookieHeader[m.dir]) {
			text = append(h.appendTo(text), crlf...)
		}
		if s.Wanted.Has(lineBuffer[m.dir]) {
			tx.Add(lineBuffer[m.dir], m.dir, h.appendTo(tx.Reserve(len(h.name)+len(": ")+len(h.value))))
		}
	}
	tx.Add(app.HTTPRawHeader, m.dir, raw)
	if len(text) > 0 {
		tx.Add(app.HTTPHeader, m.dir, text)
	}
	if m.state == inTrailers {
		return
	}
	for _, known := range valueBuffers[m.dir] {
		if value := list.get(known.name); value != nil {
			tx.Add(known.buffer, m.dir, value)
		}
	}
	m.addStart(list, size)
	m.addNames(list)
}

func (m *side) addStart(list headers, size int) {
	text := append(append(m.tx.Reserve(len(m.line)+size+2*len(crlf)), m.line...), crlf...)
	for _, h := range list {
		text = append(h.appendTo(text), crlf...)
	}
	m.tx.Add(app.HTTPStart, m.dir, append(text, crlf...))
}

func (m *side) addNames(list headers) {
	if len(list) == 0 {
		return
	}
	size := 2 * len(crlf)
	for _, h := range list {
		size += len(h.name) + len(crlf)
	}
	text := append(m.tx.Reserve(size), crlf...)
	for _, h := range list {
		text = append(append(text, h.name...), crlf...)
	}
	m.tx.Add(app.HTTPHeaderNames, m.dir, append(text, crlf...))
}

// addHost adds the host, for which an absolute URI overrides the header.
func (m *side) addHost(header []byte) {
	authority, _ := splitTarget(m.tx.Fields.Get(app.HTTPRawURI, m.dir), m.connect)
	if len(authority) == 0 && header == nil {
		return
	}
	inURI := len(authority) > 0
	if !inURI {
		authority = header
	}
	host := m.tx.Keep(withoutPort(authority))
	for i, c := range host {
		if c-'A' < 26 {
			host[i] = c | 0x20
		}
	}
	if inURI {
		authority = host
	}
	m.tx.Add(app.HTTPRawHost, m.dir, authority)
	if len(host) > 0 {
		m.tx.Add(app.HTTPHost, m.dir, host)
	}
}

func withoutPort(authority []byte) []byte {
	if end := bytes.IndexByte(authority, ']'); end > 0 && authority[0] == '[' {
		return authority[:end+1]
	}
	host, _, _ := bytes.Cut(authority, []byte(":"))
	return trimEnd(host)
}
