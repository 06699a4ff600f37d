package http

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

const crlf = "\r\n"

// valueBuffers lists, for each direction, the headers whose value is a buffer.
var valueBuffers = [2][]struct {
	name   string
	buffer *app.Buffer
}{
	app.ToServer: {
		{"user-agent", userAgentBuffer}, {"cookie", cookieBuffer}, {"accept", acceptBuffer},
		{"accept-encoding", acceptEncodingBuffer}, {"accept-language", acceptLanguageBuffer},
		{"referer", refererBuffer}, {"connection", connectionBuffer},
		{"content-type", contentTypeBuffer}, {"content-length", contentLengthBuffer}, {"x-forwarded-for", forwardedForBuffer},
	},
	app.ToClient: {
		{"server", serverBuffer}, {"set-cookie", cookieBuffer}, {"location", locationBuffer},
		{"connection", connectionBuffer}, {"content-type", contentTypeBuffer}, {"content-length", contentLengthBuffer},
		{"content-range", contentRangeBuffer},
	},
}

var (
	cookieHeader = [2]string{"cookie", "set-cookie"}
	lineBuffer   = [2]*app.Buffer{requestHeaderBuffer, responseHeaderBuffer}
)

// addHead adds the buffers of each reading of a block of headers or trailers.
func (m *side) addHead(s *app.Session, h *head) {
	first := len(m.tx.Fields)
	for _, list := range h.others {
		m.addHeaderBuffers(s, list)
	}
	m.tx.Add(rawHeaderBuffer, m.dir, h.raw)
	isSame := func(a, b header) bool { return bytes.Equal(a.name, b.name) && bytes.Equal(a.value, b.value) }
	if len(h.others) == 0 || !slices.EqualFunc(h.list, h.others[0], isSame) {
		m.addHeaderBuffers(s, h.list)
	}
	if m.cut {
		m.markHeadCut(first, h.raw)
	}
}

// markHeadCut spares the values of the lines that are whole, so that a rule on those is as sure as ever.
func (m *side) markHeadCut(first int, block []byte) {
	m.tx.LoseRest(m.dir)
	m.tx.MarkCut(first)
	unfinished := splitHeader(block[bytes.LastIndexByte(block, '\n')+1:])
	for i := range m.tx.Fields[first:] {
		field := &m.tx.Fields[first+i]
		if field.Buffer == hostBuffer || field.Buffer == rawHostBuffer {
			field.Cut = unfinished.is("host")
		}
		for _, known := range valueBuffers[m.dir] {
			if field.Buffer == known.buffer {
				field.Cut = unfinished.is(known.name)
			}
		}
	}
}

func (m *side) addHeaderBuffers(s *app.Session, list headers) {
	tx := m.tx
	size := 0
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
	if len(text) > 0 {
		tx.Add(headerBuffer, m.dir, text)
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
	if m.dir == app.ToServer {
		m.addHost(list.get("host"))
	}
}

func (m *side) addStart(list headers, size int) {
	text := append(append(m.tx.Reserve(len(m.line)+size+2*len(crlf)), m.line...), crlf...)
	for _, h := range list {
		text = append(h.appendTo(text), crlf...)
	}
	m.tx.Add(startBuffer, m.dir, append(text, crlf...))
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
	m.tx.Add(headerNamesBuffer, m.dir, append(text, crlf...))
}

// addHost adds the host, for which an absolute URI overrides the header.
func (m *side) addHost(header []byte) {
	authority := m.authority
	if len(authority) == 0 && header == nil {
		return
	}
	inURI := len(authority) > 0
	if !inURI {
		authority = header
	}
	host := m.tx.Keep(withoutPort(authority))
	host = transform.AppendLower(host[:0], host)
	if inURI {
		m.tx.Add(authorityBuffer, m.dir, authority)
		authority = host
	}
	m.tx.Add(rawHostBuffer, m.dir, authority)
	if len(host) > 0 {
		m.tx.Add(hostBuffer, m.dir, host)
	}
}

func withoutPort(authority []byte) []byte {
	if end := bytes.IndexByte(authority, ']'); end > 0 && authority[0] == '[' {
		return authority[:end+1]
	}
	host, _, _ := bytes.Cut(authority, []byte(":"))
	return trimEnd(host)
}
