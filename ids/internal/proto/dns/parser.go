// Package dns reads DNS over UDP and TCP. Each message is a transaction of its own.
package dns

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// Probe returns data as a message if it looks like one. Away from DNS's own port, be strict: then
// it must be an ordinary query or response, with not a byte to spare.
func Probe(data []byte, strict bool) (m Message, ok bool) {
	if m = Message(data); len(m) < headerSize {
		return nil, false
	}
	const internet, highestOpcode = 1, 6
	if !strict {
		return m, m.Opcode() <= highestOpcode && m.Walk(Questions, func(Record) {}) > 0 && m.fitsCounts()
	}
	if m.Opcode() != 0 || m.count(Questions) != 1 {
		return nil, false
	}
	var class uint16
	m.Walk(Questions, func(r Record) { class = r.Class })
	return m, class == internet && m.Walk(Additionals, func(Record) {}) == len(m)
}

func (m Message) fitsCounts() bool {
	const smallestRecord = 5
	records := m.count(Questions) + m.count(Answers) + m.count(Authorities) + m.count(Additionals)
	return headerSize+records*smallestRecord <= len(m) && (records > 0 || len(m) == headerSize)
}

// Datagrams is the parser for UDP. It has no state.
type Datagrams struct{}

// Parse implements app.Parser.
func (Datagrams) Parse(s *app.Session, dir app.Direction, data []byte) int {
	read(s, dir, data)
	return len(data)
}

// Gap implements app.Parser.
func (Datagrams) Gap(*app.Session, app.Direction, int64) {}

// End implements app.Parser.
func (Datagrams) End(*app.Session, app.Direction, []byte) {}

// Stream is the parser for TCP, where a length precedes each message.
type Stream struct {
	lost [2]bool // after a gap, until data starts with a message again
}

// Unframe returns the message that stream data starts with, or nil if it is not whole yet.
func Unframe(data []byte) []byte {
	if len(data) < 2 || len(data) < 2+int(be.Uint16(data)) {
		return nil
	}
	return data[2 : 2+int(be.Uint16(data))]
}

// Parse implements app.Parser.
func (p *Stream) Parse(s *app.Session, dir app.Direction, data []byte) (used int) {
	if p.lost[dir] {
		if _, ok := Probe(Unframe(data), false); !ok {
			return len(data)
		}
		p.lost[dir] = false
	}
	for {
		message := Unframe(data[used:])
		if message == nil {
			return used
		}
		read(s, dir, message)
		used += 2 + len(message)
	}
}

// Gap implements app.Parser.
func (p *Stream) Gap(_ *app.Session, dir app.Direction, _ int64) { p.lost[dir] = true }

// End implements app.Parser.
func (*Stream) End(*app.Session, app.Direction, []byte) {}

func read(s *app.Session, dir app.Direction, m Message) {
	if len(m) < headerSize || m.Walk(Questions, func(Record) {}) == 0 {
		return
	}
	tx := s.BeginOneWay(dir)
	tx.Add(app.DNSMessage, dir, tx.Keep(m))
	if dir != app.ToServer {
		return
	}
	if m.count(Questions) > limit.MaxQuestions {
		s.Hits[limit.Message]++
	}
	m.Walk(Questions, func(r Record) {
		if len(tx.Fields) <= limit.MaxQuestions {
			var name [256]byte
			tx.Add(app.DNSQuery, dir, tx.Keep(m.AppendName(name[:0], r.Name)))
		}
	})
}
