package http

import (
	"bytes"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

const (
	blanks  = " \t\v\f\r"
	fillers = blanks + "\n\x00" // between messages

	responseStart = "HTTP"

	// mostFillers is how many are held back, since a body that comes unannounced may start with them.
	mostFillers = 64
)

func (p *parser) readStartLine(s *app.Session, m *side, data []byte, isLast bool) int {
	start := data[:min(len(data), mostFillers)]
	skipped := len(start) - len(bytes.TrimLeft(start, fillers))
	switch {
	case skipped == len(data) && skipped < mostFillers && !isLast:
		return 0
	case skipped == len(start):
		m.scanned = 0
		return skipped
	case m.dir == app.ToServer:
		return p.readRequestLine(s, m, data, bytes.LastIndexByte(data[:skipped], '\n')+1, isLast)
	}
	verdict := app.Opens(data[skipped:], app.IsReply, responseStart)
	switch {
	case verdict == app.NeedsMore && !isLast:
		return 0
	case verdict == app.IsReply:
		return p.readStatusLine(s, m, data, skipped, isLast)
	case m.lost:
		return m.passOver(s, data, isLast)
	case m.tx == nil && p.forgotten == 0 && len(p.unanswered) > 0 && p.unanswered[0].simple:
		p.answer(s, m)
		m.openBody(s, nil, app.FileInfo{})
		m.state = inBodyToEnd
	default:
		p.startExcess(s, m)
		m.state = inExcess
	}
	return 0
}

// passOver skips what is left of a response whose start was lost.
func (m *side) passOver(s *app.Session, data []byte, isLast bool) int {
	size, _ := m.nextMessage(s, data, isLast)
	return size
}

func (p *parser) readRequestLine(s *app.Session, m *side, data []byte, start int, isLast bool) int {
	size := m.lineSize(s, data[start:], isLast)
	if size == 0 {
		return 0
	}
	line := data[start:][:size]
	if first, hasBareReturn := cutAtBareReturn(line); hasBareReturn && namesVersion(first) {
		line = first
	}
	switch {
	case !m.seenAny && m.tx == nil || looksLikeRequest(withoutLineEnd(line)):
		m.yield(s)
		p.startRequest(s, m, line)
		if len(line) < size || len(line) == limit.MaxMessage {
			m.raise(oddStartLine)
		}
	case !m.lost:
		p.startExcess(s, m)
		m.state = inExcess
		return 0
	}
	return start + len(line)
}

func (p *parser) readStatusLine(s *app.Session, m *side, data []byte, start int, isLast bool) int {
	size := m.lineSize(s, data[start:], isLast)
	if size == 0 {
		return 0
	}
	line, hasBareReturn := cutAtBareReturn(data[start:][:size])
	m.yield(s)
	p.startResponse(s, m, line)
	if hasBareReturn {
		m.raise(invalidHeader)
	}
	return start + len(line)
}

// cutAtBareReturn returns a line up to a CR that ends it for some programs, with that CR.
func cutAtBareReturn(line []byte) (first []byte, found bool) {
	at := bytes.IndexByte(withoutLineEnd(line), '\r')
	if at < 0 {
		return line, false
	}
	return line[:at+1], true
}

func withoutLineEnd(line []byte) []byte { return bytes.TrimRight(line, "\r\n") }

// looksLikeRequest also takes the lines of RTSP and others that borrow the form.
func looksLikeRequest(line []byte) bool {
	method, _ := firstWord(bytes.TrimLeft(line, fillers))
	return slices.Contains(methods, string(method)) || namesVersion(line)
}

func namesVersion(line []byte) bool {
	_, _, protocol := splitRequestLine(line)
	return app.HasPrefixFold(protocol, "HTTP/") || app.HasPrefixFold(protocol, "RTSP/")
}

// splitRequestLine takes the first word and the last, so that the URI may hold spaces.
func splitRequestLine(line []byte) (method, uri, protocol []byte) {
	method, uri = firstWord(bytes.Trim(line, blanks))
	for at, b := range slices.Backward(uri) {
		if isBlank(b) {
			return method, bytes.TrimRight(uri[:at], blanks), uri[at+1:]
		}
	}
	return method, uri, nil
}

func isBlank(b byte) bool { return b == ' ' || b-'\t' <= '\r'-'\t' && b != '\n' }

func firstWord(text []byte) (word, rest []byte) {
	at := slices.IndexFunc(text, isBlank)
	if at < 0 {
		return text, nil
	}
	for rest = text[at:]; len(rest) > 0 && isBlank(rest[0]); {
		rest = rest[1:]
	}
	return text[:at], rest
}

// startMessage forgets what is known of the body before.
func (m *side) startMessage() {
	m.state = inHeaders
	m.wrapping = wrapping{events: codingEvents}
	m.tx.Reach(m.dir, atHeaders)
	m.lost = false
}

func (p *parser) startRequest(s *app.Session, m *side, line []byte) {
	// One more may be in hand on the other side.
	if len(p.unanswered) == limit.MaxTransactions-2 {
		s.Hits[limit.Transactions]++
		p.forgetOldest(s)
	}
	m.tx = s.Begin()
	m.startMessage()
	m.line = m.tx.Keep(withoutLineEnd(line))
	method, uri, version := splitRequestLine(m.line)
	m.version = version
	m.head = string(method) == "HEAD"
	m.connect = string(method) == "CONNECT"
	m.simple = version == nil && !m.cut
	p.unanswered = append(p.unanswered, m.request)

	m.authority = m.addRequestLine(s, m.line)
	if other := s.WithUrgent(m.dir, line); other != nil {
		m.addRequestLine(s, m.tx.Keep(withoutLineEnd(other)))
	}
	hasEnd := len(line) > len(m.line)
	if m.cut && !bytes.HasSuffix(line, []byte("\n")) {
		m.markLineCut()
		return
	}
	m.noteIf(!hasEnd && len(line) < limit.MaxMessage, unfinishedLine)
	m.judgeRequestLine(method, uri)
}

func (m *side) addRequestLine(s *app.Session, line []byte) (authority []byte) {
	method, uri, version := splitRequestLine(line)
	m.tx.Add(requestLineBuffer, m.dir, line)
	m.tx.Add(methodBuffer, m.dir, method)
	authority, target := splitTarget(uri, m.connect)
	if uri != nil {
		m.tx.Add(rawURIBuffer, m.dir, uri)
		m.tx.Add(uriBuffer, m.dir, m.normalURI(s, target))
	}
	if version != nil {
		m.tx.Add(versionBuffer, m.dir, version)
	}
	return authority
}

// markLineCut marks what the last word of a request line went into.
func (m *side) markLineCut() {
	for i := range m.tx.Fields {
		field := &m.tx.Fields[i]
		isURI := field.Buffer == uriBuffer || field.Buffer == rawURIBuffer
		field.Cut = field.Buffer != methodBuffer && (!isURI || m.version == nil)
	}
}

// answer pairs the response in hand with the oldest request that has none.
func (p *parser) answer(s *app.Session, m *side) {
	switch {
	case m.tx != nil: // it follows an interim response
	case p.forgotten > 0 || len(p.unanswered) == 0:
		m.tx = s.BeginIn(app.ToClient)
		m.tx.LoseRest(app.ToServer)
		m.noteIf(p.forgotten == 0 && !p.sides[app.ToServer].lost, unasked)
		p.forgotten = max(p.forgotten-1, 0)
		m.upgrade = true // for all that is known
	default:
		m.request = p.unanswered[0]
		p.unanswered = slices.Delete(p.unanswered, 0, 1)
	}
}

func (p *parser) startResponse(s *app.Session, m *side, line []byte) {
	p.answer(s, m)
	m.startMessage()
	first := len(m.tx.Fields)
	line = m.tx.Keep(line)
	m.line = withoutLineEnd(line)
	version, rest := firstWord(m.line)
	code, reason := firstWord(rest)
	status, _ := leadingNumber(code, 10)
	m.version = version
	m.status = int(status)
	m.tx.Add(responseLineBuffer, m.dir, line) // Suricata 8 keeps the end of this line, and not that of a request's
	if !m.isInterim() {
		m.tx.Add(versionBuffer, m.dir, version)
	}
	m.tx.Add(statusCodeBuffer, m.dir, code)
	if len(reason) > 0 {
		m.tx.Add(statusMessageBuffer, m.dir, reason)
	}
	const codeSize, lowestStatus, highestStatus = 3, 100, 999
	switch {
	case m.cut && !bytes.HasSuffix(line, []byte("\n")):
		m.tx.MarkCut(first)
	case len(code) != codeSize || status < lowestStatus || !bytes.HasPrefix(version, []byte("HTTP/")):
		m.raise(oddStartLine)
		m.noteIf(status < lowestStatus || status > highestStatus, invalidStatus)
		m.hasOddLine = !app.HasPrefixFold(version, "HTTP/")
	}
	m.noteIf(m.judgeVersion() == "" && !m.cut, invalidVersion)
	if m.status == statusContinue {
		m.noteIf(m.toldToContinue, secondContinue)
		m.toldToContinue = true
	}
	m.hasOddLine = m.hasOddLine || m.followsExcess
	m.inDoubt = m.inDoubt || m.followsExcess
	m.followsExcess = false
}

// isInterim reports whether another response to the same request follows. No switch comes unasked.
func (m *side) isInterim() bool {
	return m.status/100 == informationalClass && (m.status != statusSwitching || !m.upgrade)
}
