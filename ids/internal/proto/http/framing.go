package http

import (
	"bytes"
	"slices"
	"sync"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// The hundreds of a status.
const (
	informationalClass = 1
	successClass       = 2
)

const (
	statusContinue    = 100
	statusSwitching   = 101
	statusNoContent   = 204
	statusPartial     = 206
	statusNotModified = 304
)

const usualHeaders = 32

var idleHeaders = sync.Pool{New: func() any { return new([usualHeaders]header) }}

// readHead takes in a block of headers, and decides what follows it.
func (p *parser) readHead(s *app.Session, m *side, data []byte, isLast bool) int {
	size, isWhole := m.blockSize(s, data, isLast)
	if size == 0 && !isLast {
		return 0
	}
	room := idleHeaders.Get().(*[usualHeaders]header)
	defer idleHeaders.Put(room)
	h := m.parseHead(s, room[:0], data[:size])
	if !m.isInterim() {
		m.addHead(s, &h)
		m.tx.Reach(m.dir, atBody)
	}
	if m.dir == app.ToServer && isWhole {
		m.judgeRequestHead(h.list)
	}
	following := data[size:]
	switch {
	case !isWhole && !isLast: // more headers follow
	case m.dir == app.ToServer:
		p.noteUpgrade(m.tx, h.list.get("upgrade") != nil || contains(h.list.get("connection"), "upgrade"))
		m.startBody(s, &h, following)
	case m.status == statusSwitching && !m.isInterim():
		m.noteIf(h.list.get("content-length") != nil, switchWithLength)
		p.switchProtocol(s, m.tx, h.list.get("upgrade"))
	case m.connect && m.status/100 == successClass:
		m.finish(s)
		s.Switching = true
	default:
		m.startBody(s, &h, following)
	}
	return size
}

// blockSize returns 0 until there is a block of headers, or as much of one as may be held.
func (m *side) blockSize(s *app.Session, data []byte, isLast bool) (size int, isWhole bool) {
	held := data[:min(len(data), limit.MaxMessage)]
	size = s.Block(held, &m.scanned)
	if size > 0 || len(held) < limit.MaxMessage && !isLast {
		return size, size > 0
	}
	m.scanned = 0
	if len(held) < limit.MaxMessage {
		return len(held), false
	}
	s.Hits[limit.Message]++
	m.raise(fieldTooLong)
	if lastLine := bytes.LastIndexByte(held, '\n') + 1; lastLine > 0 {
		return lastLine, false
	}
	return len(held), false
}

func (m *side) readTrailers(s *app.Session, data []byte, isLast bool) int {
	size, isWhole := m.blockSize(s, data, isLast)
	if size == 0 {
		return 0
	}
	block := data[:size]
	m.keepFraming(s, block)
	if len(trimEnd(block)) > 0 {
		h := m.parseHead(s, nil, block)
		m.addHead(s, &h)
		if h.lead != nil && !m.keepsFraming {
			m.doubtBody(invalidChunkSize)
			m.body.Write(s, block)
		}
	}
	if isWhole {
		m.endBody(s, data[size:])
	}
	return size
}

func (m *side) startBody(s *app.Session, h *head, following []byte) {
	size, isSized := m.declaredSize(h.list)
	isRuledOut := m.isInterim() || m.status == statusNoContent || m.status == statusNotModified
	hasNone := m.head && m.dir == app.ToClient || isRuledOut
	if isRuledOut && !m.head {
		m.noteIf(isSized || h.list.get("transfer-encoding") != nil, unexpectedBody[m.dir])
	}
	m.chunked = m.isChunked(h.list) && !hasNone
	m.state = atStartLine
	switch {
	case hasNone:
	case m.chunked:
		m.state = atChunkSize
	case size > 0:
		m.state = inBody
		m.remaining = size
	case !isSized && m.dir == app.ToClient:
		m.state = inBodyToEnd
		m.noteIf(app.HasPrefixFold(h.list.get("content-type"), "multipart/byteranges"), unsizedRanges)
	}
	hasLead := h.lead != nil && (m.dir == app.ToClient || m.state != atStartLine)
	if m.state != atStartLine || hasLead {
		m.openBody(s, h.list, app.FileInfo{Size: m.remaining})
	} else {
		m.wrapping.codings, _ = parseCodings(h.list.get("content-encoding"))
	}
	if hasLead {
		m.writeLead(s, h.lead)
	}
	if m.status == statusPartial && isPartOfFile(h.list.get("content-range")) {
		m.body.CutShort()
	}
	if m.state == atStartLine && !m.isInterim() {
		m.endBody(s, following)
	}
}

func (m *side) writeLead(s *app.Session, lead []byte) {
	if m.hasOddLine {
		m.body.Write(s, m.tx.Fields.Last(responseLineBuffer, m.dir))
	}
	m.body.Write(s, lead)
	m.wrapping.leadSize = int(m.body.Received())
	m.body.Recode(m.wrapping.decoder())
}

// declaredSize takes the first number in Content-Length.
func (m *side) declaredSize(list headers) (size int64, ok bool) {
	h := list.find("content-length")
	if h == nil {
		return 0, false
	}
	isDigit := func(b byte) bool { return b-'0' < 10 }
	start := max(slices.IndexFunc(h.value, isDigit), 0)
	size, ok = leadingNumber(h.value[start:], 10)
	hasTextAfter := slices.ContainsFunc(h.value[start:], func(b byte) bool { return !isDigit(b) })
	if !ok || start > 0 || hasTextAfter {
		m.raise(invalidLength)
		m.noteIf(ok && start > 0, textBeforeLength)
		m.noteIf(ok && hasTextAfter, textAfterLength)
	}
	if h.contradicted {
		m.raise(differingLengths)
	}
	return size, ok
}

func (m *side) isChunked(list headers) bool {
	value := list.get("transfer-encoding")
	if value == nil {
		return false
	}
	isChunked := contains(value, "chunked")
	switch {
	case !isChunked:
		m.raise(unknownTransfer)
	case !app.EqualFold(value, "chunked") || list.get("content-length") != nil:
		m.raise(oddTransfer)
	}
	if isChunked && string(m.version) != version11 {
		m.raise(chunkedInOld)
		m.noteIf(m.dir == app.ToServer && m.properVersion != version11, unknownTransfer[m.dir])
	}
	return isChunked
}
