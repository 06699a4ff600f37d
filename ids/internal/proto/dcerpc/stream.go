package dcerpc

import (
	"bytes"

	"github.com/pinspot/pinspot/ids/internal/app"
)

// A streamParser cuts a connection or a pipe into PDUs.
type streamParser struct {
	association
	sides [2]side
}

type side struct {
	skip    int64 // the rest of a PDU that a gap fell into
	isLost  bool  // until a header comes
	isEnded bool
}

// Parse implements app.Parser.
func (sp *streamParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	m := &sp.sides[dir]
	switch {
	case m.skip > 0:
		used := min(m.skip, int64(len(data)))
		m.skip -= used
		return int(used)
	case len(data) < HeaderSize:
		return 0
	case m.isLost && !isHeader(data):
		return nextCandidate(data)
	}
	p, ok := parseHeader(data)
	m.isLost = !ok
	if !ok {
		s.NoteUnparsed(unreadable)
		return nextCandidate(data)
	}
	if len(data) < p.size {
		return 0
	}
	sp.readPDU(s, dir, &p, data[:p.size])
	return p.size
}

// isHeader is strict, for a search amid the stubs of other calls.
func isHeader(data []byte) bool {
	const usualEnd = "\x00\x00\x00" // of the data representation
	return MayStart(data) && string(data[5:8]) == usualEnd
}

// nextCandidate returns the next place where a header is, or may prove to be.
func nextCandidate(data []byte) (at int) {
	for at = 1; ; at++ {
		step := bytes.IndexByte(data[at:], connected)
		if step < 0 {
			return len(data)
		}
		at += step
		if len(data)-at < HeaderSize || isHeader(data[at:]) {
			return at
		}
	}
}

func (sp *streamParser) readPDU(s *app.Session, dir app.Direction, p *pdu, data []byte) {
	p.body = data[HeaderSize:]
	if !sp.isPipe() {
		s.AddFrame(pduFrame, dir, data)
		s.AddFrame(headerFrame, dir, data[:HeaderSize])
		s.AddFrame(dataFrame, dir, p.body)
		s.Boundary[dir] = true
	}
	if len(p.body) > 0 {
		sp.read(s, dir, p)
	}
}

// readCut reads the start of a PDU whose rest will not come, and returns its size, or 0 if that is not known.
func (sp *streamParser) readCut(s *app.Session, dir app.Direction, rest []byte) int64 {
	if len(rest) < HeaderSize {
		return 0
	}
	p, ok := parseHeader(rest)
	if !ok {
		return 0
	}
	sp.readPDU(s, dir, &p, rest[:min(len(rest), p.size)])
	return int64(p.size)
}

// Gap implements app.Parser.
func (sp *streamParser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	m := &sp.sides[dir]
	known := m.skip + sp.readCut(s, dir, rest)
	m.skip = max(known-size, 0)
	m.isLost = size > known
}

// End implements app.Parser.
func (sp *streamParser) End(s *app.Session, dir app.Direction, rest []byte) {
	sp.readCut(s, dir, rest)
	sp.sides[dir].isEnded = true
	if sp.sides[dir.Other()].isEnded {
		sp.StopWaiting(s)
	}
}
