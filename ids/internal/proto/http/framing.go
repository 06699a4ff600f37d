package http

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// The hundreds of a status.
const (
	informationalClass = 1
	successClass       = 2
)

const (
	statusSwitching   = 101
	statusNoContent   = 204
	statusPartial     = 206
	statusNotModified = 304
)

// readHeaders takes in a block of headers or trailers, and decides what follows it.
func (p *parser) readHeaders(s *app.Session, m *side, block []byte) {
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
		m.state = ignoring
		p.sides[app.ToServer].state = ignoring
	case m.connect && m.status/100 == successClass:
		m.finish(s)
		s.Switching = true
	case m.head:
		m.finish(s)
	default:
		m.startBody(s, list)
	}
}

func (m *side) startBody(s *app.Session, list headers) {
	size, sized := leadingNumber(list.get("content-length"), 10)
	switch {
	case m.status == statusNotModified:
		m.finish(s)
		return
	case list.has("transfer-encoding", "chunked"):
		m.state = atChunkSize
	case size > 0:
		m.state = inBody
		m.remaining = size
	case sized || m.dir == app.ToServer || m.status == statusNoContent:
		m.finish(s)
		return
	default:
		m.state = inBodyToEnd
	}
	m.openBody(s, list, m.remaining)
	if m.status == statusPartial && isPartOfFile(list.get("content-range"), size) {
		m.body.CutShort()
	}
}

// isPartOfFile reports whether a Content-Range header leaves out some of the file.
func isPartOfFile(contentRange []byte, size int64) bool {
	_, total, _ := bytes.Cut(contentRange, []byte("/"))
	whole, ok := leadingNumber(total, 10)
	return !ok || whole != size
}
