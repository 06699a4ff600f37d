package dns

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// maxRecords is how many of one section are inspected or logged.
const maxRecords = 256

// nameCost is the work of spelling out a name and of scanning it.
const nameCost = maxName * app.ScanCost / 2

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
func (p *streamParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	if p.lost[dir] && !isPlausible(unframe(data)) {
		return len(data)
	}
	p.lost[dir] = false
	whole := unframe(data)
	if whole == nil {
		return 0
	}
	read(s, dir, whole)
	return lengthSize + len(whole)
}

// Gap implements app.Parser.
func (p *streamParser) Gap(_ *app.Session, dir app.Direction, _ int64, _ []byte) { p.lost[dir] = true }

// End implements app.Parser.
func (*streamParser) End(*app.Session, app.Direction, []byte) {}

func read(s *app.Session, dir app.Direction, data []byte) {
	m := message(data)
	tx := s.BeginMessage(dir)
	defer s.Finish(tx, dir)
	if !m.hasQuestions() {
		tx.Raise(malformedData, dir)
		return
	}
	tx.Add(messageBuffer, dir, tx.Keep(m))
	if dir == app.ToServer {
		addQueries(s, tx, m)
	}
	if m.has(reservedZ) {
		tx.Raise(zFlagSet, dir)
	}
}

func addQueries(s *app.Session, tx *app.Transaction, m message) {
	if m.count(questions) > maxRecords {
		s.Hits[limit.Message]++
	}
	count, isPaid := 0, true
	m.walk(questions, func(e entry) {
		// Only the first has its bytes in full: the others may point at it.
		count++
		isPaid = isPaid && count <= maxRecords && (count == 1 || s.Spend(nameCost))
		if isPaid {
			var name [256]byte
			tx.Add(queryBuffer, app.ToServer, tx.Keep(m.appendName(name[:0], e.name)))
		}
	})
}
