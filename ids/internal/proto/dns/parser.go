package dns

import "github.com/pinspot/pinspot/ids/internal/app"

// lengthSize is that of the number before each message on TCP.
const lengthSize = 2

// unframe returns the message that stream data starts with, or nil if it is not whole yet.
func unframe(data []byte) Message {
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
func (p *streamParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	if p.lost[dir] && !unframe(data).IsPlausible() {
		return len(data)
	}
	p.lost[dir] = false
	whole := unframe(data)
	if whole == nil {
		return 0
	}
	if len(whole) > 0 {
		read(s, dir, whole)
	}
	return lengthSize + len(whole)
}

// Gap implements app.Parser.
func (p *streamParser) Gap(_ *app.Session, dir app.Direction, _ int64, _ []byte) { p.lost[dir] = true }

// End implements app.Parser.
func (*streamParser) End(*app.Session, app.Direction, []byte) {}

func read(s *app.Session, dir app.Direction, data []byte) {
	s.AddFrame(pduFrame, dir, data)
	tx := s.BeginMessage(dir)
	if vocabulary.Read(s, tx, dir, data, dir == app.ToClient) {
		addNumbers(s, tx, dir, data)
	}
	if s.Logged.Has(tx.Protocol) && s.Settings.Of(logVersion) == oldVersion {
		tx.OneWay = false // there an answer is logged with the client as its source
	}
	s.Finish(tx, dir)
}

func addNumbers(s *app.Session, tx *app.Transaction, dir app.Direction, m Message) {
	if s.Wanted.Has(&opcodeNumber.Buffer) {
		tx.AddNumber(opcodeNumber, dir, uint64(m.Opcode()))
	}
	if s.Wanted.Has(&codeNumber.Buffer) {
		tx.AddNumber(codeNumber, dir, uint64(m.Code()))
	}
	if !s.Wanted.Has(&typeNumber.Buffer) {
		return
	}
	typed := [...]Section{app.ToServer: Questions, app.ToClient: Answers}[dir]
	m.walk(typed, func(e entry) {
		if e.section == typed {
			tx.AddNumber(typeNumber, dir, uint64(e.kind))
		}
	})
}
