package http

// Bytes that lie where a message should start, and start none, are body: the rest of one whose length was
// wrong or that its status rules out, or a reply without a status line. Some client shows them.

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// tailSize is how much of a body is remembered, in case more of it comes after its transaction has gone.
const tailSize = 128

// endBody is for where the headers say that the message ends. It waits for the next one if there may be more.
func (m *side) endBody(s *app.Session, following []byte) {
	m.body.Show(s)
	m.tx.EchoEvents(m.dir)
	if m.inDoubt && m.body.IsOpen() || m.body.WantsMore() || m.isExcess(following) {
		m.state = atStartLine
		s.Boundary[m.dir] = true
		return
	}
	m.finish(s)
}

// isExcess reports whether the bytes that have come after a message may start no other.
func (m *side) isExcess(following []byte) bool {
	const judgedStart = 512
	following = bytes.TrimLeft(following[:min(len(following), judgedStart)], fillers)
	if m.dir == app.ToClient {
		return len(following) > 0 && !app.HasPrefixFold(following, responseStart)
	}
	line, _, _ := bytes.Cut(following, []byte("\n"))
	return len(following) > 0 && !looksLikeRequest(withoutLineEnd(line))
}

// startExcess makes sure that there is a body to take such bytes.
func (p *parser) startExcess(s *app.Session, m *side) {
	var info app.FileInfo
	switch {
	case m.tx != nil:
	case m.dir == app.ToClient:
		p.answer(s, m)
		m.awaitsHead = true
		info.Before = m.tx.Keep(m.tail[:m.tailSize])
	default:
		m.tx = s.BeginIn(m.dir)
		info.Before = m.tx.Keep(m.tail[:m.tailSize])
	}
	if m.body.IsOpen() {
		m.doubtBody(unexpectedBody)
		return
	}
	m.raise(unexpectedBody)
	m.wrapping.leadSize, m.wrapping.chunksFrom = 0, 0 // those were of the body before
	m.openBody(s, nil, info)
}

// readExcess takes bytes into the body up to where the next message starts.
func (m *side) readExcess(s *app.Session, data []byte, isLast bool) int {
	size, startsMessage := m.nextMessage(s, data, isLast)
	m.writeBody(s, data[:size])
	if startsMessage {
		m.state = atStartLine
		m.followsExcess = true
		return size
	}
	m.body.Glimpse(s)
	return size
}

// nextMessage returns how many bytes surely start no message, and whether one follows them.
func (m *side) nextMessage(s *app.Session, data []byte, isLast bool) (size int, found bool) {
	if m.dir == app.ToServer {
		size = m.lineSize(s, data, isLast)
		if size > 0 && looksLikeRequest(withoutLineEnd(data[:size])) {
			return 0, true
		}
		return size, false
	}
	for ; size < len(data); size++ {
		if data[size]|0x20 != 'h' {
			continue
		}
		verdict := app.Opens(data[size:], app.IsReply, "HTTP/1.")
		if verdict == app.IsReply || verdict == app.NeedsMore && !isLast {
			return size, verdict == app.IsReply
		}
	}
	return size, false
}

// yield ends what was waiting for the next message, now that one has come.
func (m *side) yield(s *app.Session) {
	if m.tx == nil {
		return
	}
	m.body.Show(s)
	if m.awaitsHead || m.isInterim() {
		m.body.Close(s)
		m.message = message{request: m.request}
		return
	}
	m.finish(s)
}
