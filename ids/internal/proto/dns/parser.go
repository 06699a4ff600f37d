package dns

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// maxRecords is how many of one section are inspected or logged.
const maxRecords = 256

// lengthSize is that of the number before each message on TCP.
const lengthSize = 2

// unframe returns the message that stream data starts with, or nil if it is not whole yet.
func unframe(data []byte) []byte {
	if len(data) < lengthSize {
		return nil
	}
	end := lengthSize + int(be.Uint16(data))
	if len(data) < end {
		return nil
	}
	return data[lengthSize:end]
}

// A streamParser reads one TCP connection.
type streamParser struct {
	lost [2]bool // after a gap, until data starts with a message again
}

// Parse implements app.Parser.
func (p *streamParser) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	if p.lost[dir] && !isPlausible(unframe(data)) {
		return len(data)
	}
	p.lost[dir] = false
	for {
		whole := unframe(data[used:])
		if whole == nil {
			return used
		}
		read(s, dir, whole)
		used += lengthSize + len(whole)
	}
}

// Gap implements app.Parser.
func (p *streamParser) Gap(_ *app.Session, dir app.Direction, _ int64) { p.lost[dir] = true }

// End implements app.Parser.
func (*streamParser) End(*app.Session, app.Direction, []byte) {}

func read(s *app.Session, dir app.Direction, data []byte) {
	m := message(data)
	if !m.hasQuestions() {
		return
	}
	tx := s.BeginMessage(dir)
	tx.Add(messageBuffer, dir, tx.Keep(m))
	if dir == app.ToServer {
		addQueries(s, tx, m)
	}
	if m.has(reservedZ) {
		tx.Raise(zFlagSet, dir)
	}
	s.Finish(tx, dir)
}

func addQueries(s *app.Session, tx *app.Transaction, m message) {
	if m.count(questions) > maxRecords {
		s.Hits[limit.Message]++
	}
	m.walk(questions, func(e entry) {
		if len(tx.Fields) <= maxRecords {
			var name [256]byte
			tx.Add(queryBuffer, app.ToServer, tx.Keep(m.appendName(name[:0], e.name)))
		}
	})
}
