package http

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
)

const (
	statusSwitching   = 101
	statusNoContent   = 204
	statusNotModified = 304
)

// readHeaders takes in a block of headers or trailers, and decides what follows it.
func (p *Parser) readHeaders(s *app.Session, m *side, block []byte) {
	if m.isInterim() {
		m.state = atStartLine
		return
	}
	if m.state == inTrailers && len(trimEnd(block)) == 0 {
		m.finish(s)
		return
	}
	var room [32]header
	block = m.tx.Keep(block)
	list := headers(room[:0]).parse(s, m.tx, block)
	m.addHeaderBuffers(s, list, block)

	switch {
	case m.state == inTrailers:
		m.finish(s)
	case m.dir == app.ToServer:
		m.addHost(list.get("host"))
		m.startBody(s, list)
	case m.status == statusSwitching:
		m.finish(s)
		s.Switching = list.has("upgrade", "tls") || list.has("upgrade", "websocket") || list.has("upgrade", "h2c")
		p.sides[app.ToServer].finish(s)
		m.state, p.sides[app.ToServer].state = ignoring, ignoring
	case m.connect && m.status/100 == 2:
		m.finish(s)
		s.Switching = true
	case m.head:
		m.finish(s)
	default:
		m.startBody(s, list)
	}
}

func (m *side) startBody(s *app.Session, list headers) {
	m.body = newBody(list)
	size, sized := leadingNumber(list.get("content-length"), 10)
	m.body.download.partial = m.status == statusPartial && isPartOfFile(list.get("content-range"), size)
	switch {
	case list.has("transfer-encoding", "chunked") && m.status != statusNotModified:
		m.state = atChunkSize
	case size > 0 && m.status != statusNotModified:
		m.state, m.remaining = inBody, size
		m.body.Expected = int(min(size, math.MaxInt32))
	case sized || m.dir == app.ToServer || m.status == statusNoContent || m.status == statusNotModified:
		m.finish(s)
	default:
		m.state = inBodyToEnd
	}
}
