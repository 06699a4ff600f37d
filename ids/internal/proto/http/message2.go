package http

// The buffers of this package, as HTTP/2 fills them.

import (
	"bytes"
	"strconv"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/transform"
)

// The names under which HTTP/2 has the parts of a start line.
const (
	MethodField    = ":method"
	PathField      = ":path"
	AuthorityField = ":authority"
	StatusField    = ":status"
)

// A Field is a header of HTTP/2.
type Field struct{ Name, Value []byte }

// A Message2 is one direction of a stream of HTTP/2. The bytes of its fields belong to the transaction.
type Message2 struct {
	Tx     *app.Transaction
	Dir    app.Direction
	Fields []Field

	// Upgraded says that it was sent as HTTP/1, where rules have seen its headers. So names with capitals give no values.
	Upgraded bool
}

var version2 = []byte("HTTP/2")

func (m *Message2) is(f Field, name string) bool {
	return string(f.Name) == name || !m.Upgraded && app.EqualFold(f.Name, name)
}

// Get returns the first value of a field, or nil.
func (m *Message2) Get(name string) []byte {
	for _, f := range m.Fields {
		if m.is(f, name) {
			return f.Value
		}
	}
	return nil
}

// join returns all values of a field, or nil.
func (m *Message2) join(name, separator string) (joined []byte) {
	for _, f := range m.Fields {
		switch {
		case !m.is(f, name):
		case joined == nil:
			joined = f.Value[:len(f.Value):len(f.Value)]
		default:
			joined = m.Tx.Grow(m.Tx.Grow(joined, []byte(separator)), f.Value)
		}
	}
	return joined
}

// AddLine adds the buffer that has one field by itself.
func (m *Message2) AddLine(s *app.Session, f Field) {
	if s.Wanted.Has(lineBuffer[m.Dir]) {
		m.Tx.Add(lineBuffer[m.Dir], m.Dir, m.concat(f.Name, []byte(": "), f.Value))
	}
}

func (m *Message2) concat(parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	text := m.Tx.Reserve(size)
	for _, part := range parts {
		text = append(text, part...)
	}
	return text
}

// AddVersion adds the buffers that are the same in every message.
func (m *Message2) AddVersion() {
	m.Tx.Add(versionBuffer, m.Dir, version2)
	if m.Dir == app.ToClient {
		m.Tx.Add(statusMessageBuffer, m.Dir, []byte{})
	}
}

// AddHead adds the buffers that draw on all the fields so far.
func (m *Message2) AddHead(s *app.Session) {
	if len(m.Fields) == 0 {
		return
	}
	if m.Dir == app.ToServer {
		m.addRequestLine()
		m.addHost()
	} else {
		m.addStatusLines()
	}
	for _, known := range valueBuffers[m.Dir] {
		if value := m.join(known.name, ", "); value != nil {
			m.Tx.Add(known.buffer, m.Dir, value)
		}
	}
	if m.Dir == app.ToServer { // Suricata joins cookies as it does other fields, and servers as RFC 9113 says
		if cookies := m.join("cookie", "; "); len(cookies) > len(m.Get("cookie")) {
			m.Tx.Add(cookieBuffer, m.Dir, cookies)
		}
	}
	m.addBlocks(s)
}

func (m *Message2) addRequestLine() {
	method, path := m.Get(MethodField), m.Get(PathField)
	m.Tx.Add(requestLineBuffer, m.Dir, m.concat(method, []byte(" "), path, []byte(" "), version2, []byte(crlf)))
	if method != nil {
		m.Tx.Add(methodBuffer, m.Dir, method)
	}
	if path == nil {
		return
	}
	m.Tx.Add(rawURIBuffer, m.Dir, path)
	normal := appendNormalURI(m.Tx.Reserve(len(path)), path)
	m.Tx.Add(uriBuffer, m.Dir, normal)
	if !bytes.Equal(normal, path) { // which is all that Suricata has there
		m.Tx.Add(uriBuffer, m.Dir, path)
	}
}

func (m *Message2) addHost() {
	authority := m.join(AuthorityField, ", ")
	if authority == nil {
		authority = m.join("host", ", ")
	}
	if authority == nil {
		return
	}
	m.Tx.Add(rawHostBuffer, m.Dir, authority)
	host := withoutPort(authority[bytes.LastIndexByte(authority, '@')+1:])
	m.Tx.Add(hostBuffer, m.Dir, transform.AppendLower(m.Tx.Reserve(len(host)), host))
}

// addStatusLines adds those of interim responses too.
func (m *Message2) addStatusLines() {
	for _, f := range m.Fields {
		if m.is(f, StatusField) {
			m.Tx.Add(responseLineBuffer, m.Dir, m.concat(version2, []byte(" "), f.Value, []byte(crlf)))
			m.Tx.Add(statusCodeBuffer, m.Dir, f.Value)
		}
	}
}

func (m *Message2) addBlocks(s *app.Session) {
	namesSize, size := 2*len(crlf), 0
	for _, f := range m.Fields {
		namesSize += len(f.Name) + len(crlf)
		size += len(f.Name) + len(": ") + len(f.Value) + len(crlf)
	}
	if s.Wanted.Has(headerNamesBuffer) {
		names := append(m.Tx.Reserve(namesSize), crlf...)
		for _, f := range m.Fields {
			names = append(append(names, f.Name...), crlf...)
		}
		m.Tx.Add(headerNamesBuffer, m.Dir, append(names, crlf...))
	}
	if s.Wanted.Has(rawHeaderBuffer) {
		raw := m.Tx.Reserve(size)
		for _, f := range m.Fields {
			h := header{name: f.Name, value: f.Value}
			raw = append(h.appendTo(raw), crlf...)
		}
		m.Tx.Add(rawHeaderBuffer, m.Dir, raw)
	}
	if s.Wanted.Has(headerBuffer) {
		text := m.Tx.Reserve(size)
		for _, f := range m.Fields {
			h := header{name: f.Name, value: bytes.Trim(f.Value, " \t")}
			if !h.is(cookieHeader[m.Dir]) {
				text = append(h.appendTo(text), crlf...)
			}
		}
		m.Tx.Add(headerBuffer, m.Dir, text)
	}
}

// MarkBlocksCut is for a message that has more fields than are known. The values of those that are stay whole.
func (m *Message2) MarkBlocksCut(first int) {
	for i := range m.Tx.Fields[first:] {
		field := &m.Tx.Fields[first+i]
		field.Cut = field.Buffer == headerBuffer || field.Buffer == rawHeaderBuffer || field.Buffer == headerNamesBuffer
	}
}

// OpenBody starts the file that the message's body is, and reports whether its Content-Range, if any, makes sense.
// As in Suricata the file has no name, but rules also see the one that it would have in HTTP/1.
func (m *Message2) OpenBody(s *app.Session, body *app.File, events *CodingEvents) (hasValidRange bool) {
	codings, isPlain := parseCodings(m.join("content-encoding", ","))
	info := app.FileInfo{Limit: bodyLimits[m.Dir]}
	info.Decode = wrapping{codings: codings, inDoubt: !isPlain, events: events}.decoder()
	info.Size, _ = leadingNumber(m.Get("content-length"), 10)
	info.OtherNames = bodyNames(m.Tx, m.Dir, m.Get("content-disposition"))
	contentRange := m.Get("content-range")
	hasValidRange = true
	if m.Dir == app.ToServer {
		info.Also = requestBodyBuffer
	} else if contentRange != nil {
		hasValidRange = setRange(&info, contentRange)
	}
	s.OpenFile(body, m.Tx, m.Dir, info)
	if string(m.Get(StatusField)) == strconv.Itoa(statusPartial) && isPartOfFile(contentRange) {
		body.CutShort()
	}
	return hasValidRange
}
