package http

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const blanks = " \t\v\f\r"

func (p *parser) readStartLine(s *app.Session, m *side, data []byte) int {
	answersSimple := m.dir == app.ToClient && len(p.unanswered) > 0 && p.unanswered[0].simple
	if answersSimple && app.Opens(data, app.IsReply, "HTTP") == app.NotThis {
		p.answer(s, m)
		m.openBody(s, nil, 0)
		m.state = inBodyToEnd
		return p.step(s, m, data)
	}
	_, size := s.Line(data, &m.scanned)
	p.startMessage(s, m, data[:size])
	return size
}

// startMessage starts a message if line opens one, and otherwise passes over it.
func (p *parser) startMessage(s *app.Session, m *side, line []byte) {
	switch text := bytes.TrimLeft(line, blanks+"\x00\n"); {
	case len(text) == 0:
	case m.dir == app.ToClient:
		if app.HasPrefixFold(text, "HTTP") {
			p.startResponse(s, m, text)
		}
	case !m.seenAny || looksLikeRequest(withoutLineEnd(text)):
		p.startRequest(s, m, withoutLineEnd(line))
	}
}

func withoutLineEnd(line []byte) []byte { return bytes.TrimRight(line, "\r\n") }

func looksLikeRequest(line []byte) bool {
	method, _, protocol := splitRequestLine(line)
	return app.HasPrefixFold(protocol, "HTTP/") || slices.Contains(methods, string(method))
}

// splitRequestLine takes the first word and the last, so that the URI may hold spaces.
func splitRequestLine(line []byte) (method, uri, protocol []byte) {
	method, uri = firstWord(bytes.Trim(line, blanks))
	if at := bytes.LastIndexAny(uri, blanks); at >= 0 {
		uri, protocol = bytes.TrimRight(uri[:at], blanks), uri[at+1:]
	}
	return method, uri, protocol
}

func firstWord(text []byte) (word, rest []byte) {
	at := bytes.IndexAny(text, blanks)
	if at < 0 {
		return text, nil
	}
	return text[:at], bytes.TrimLeft(text[at:], blanks)
}

func (p *parser) startRequest(s *app.Session, m *side, line []byte) {
	tx := s.Begin()
	m.line = tx.Keep(line)
	method, uri, protocol := splitRequestLine(m.line)
	m.request = request{tx: tx, head: string(method) == "HEAD", connect: string(method) == "CONNECT", simple: protocol == nil}
	m.state = inHeaders
	p.unanswered = append(p.unanswered, m.request)

	tx.Add(requestLineBuffer, m.dir, m.line)
	tx.Add(methodBuffer, m.dir, method)
	if _, target := splitTarget(uri, m.connect); uri != nil {
		tx.Add(rawURIBuffer, m.dir, uri)
		tx.Add(uriBuffer, m.dir, appendNormalURI(tx.Reserve(len(target)), target))
	}
	if protocol != nil {
		tx.Add(versionBuffer, m.dir, protocol)
	}
}

// answer pairs the response in hand with the oldest request that has none.
func (p *parser) answer(s *app.Session, m *side) {
	if m.tx != nil { // it follows an interim response
		return
	}
	if len(p.unanswered) == 0 {
		m.tx = s.BeginIn(app.ToClient)
		return
	}
	m.request = p.unanswered[0]
	p.unanswered = slices.Delete(p.unanswered, 0, 1)
}

func (p *parser) startResponse(s *app.Session, m *side, line []byte) {
	p.answer(s, m)
	line = m.tx.Keep(line)
	m.line = withoutLineEnd(line)
	m.state = inHeaders
	protocol, rest := firstWord(m.line)
	code, message := firstWord(rest)
	status, _ := leadingNumber(code, 10)
	m.tx.Add(responseLineBuffer, m.dir, line) // Suricata 8 keeps the end of this line, and not that of a request's
	m.status = int(status)
	if !m.isInterim() {
		m.tx.Add(versionBuffer, m.dir, protocol)
	}
	m.tx.Add(statusCodeBuffer, m.dir, code)
	if len(message) > 0 {
		m.tx.Add(statusMessageBuffer, m.dir, message)
	}
}

// isInterim reports whether another response to the same request follows.
func (m *side) isInterim() bool {
	return m.status/100 == informationalClass && m.status != statusSwitching
}
