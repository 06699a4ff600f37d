package ldap

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// A streamParser reads one TCP connection.
type streamParser struct {
	conversation
	cutters [2]app.Cutter
}

// Parse implements app.Parser. Under a layer of SASL, it finds the messages that are only signed between their tokens.
func (p *streamParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	found, used := p.cutters[dir].Next(s, data, measure)
	switch {
	case found.Message != nil:
		p.read(s, dir, found, nil)
	case found.IsJunk && p.mayHaveLayer:
		s.NoteUnparsed("ldap-sasl")
	case found.IsJunk:
		raiseAlone(s, dir, invalidData)
	}
	s.Switching = p.grantedTLS
	return used
}

// Gap implements app.Parser.
func (p *streamParser) Gap(s *app.Session, dir app.Direction, size int64, rest []byte) {
	if found := p.cutters[dir].Gap(size, rest, measure); found.Message != nil {
		p.read(s, dir, found, nil)
	}
}

// End implements app.Parser.
func (p *streamParser) End(s *app.Session, dir app.Direction, rest []byte) {
	p.Gap(s, dir, 0, rest)
	if dir == app.ToClient {
		p.StopWaiting(s)
	}
}

// maxPerDatagram is how many transactions one may begin. A client sends one request in each, and a transaction
// takes some two hundred times the memory of the shortest.
const maxPerDatagram = 4

// A datagramParser reads one UDP flow. A datagram may hold several messages.
type datagramParser struct {
	conversation
}

// Parse implements app.Parser.
func (p *datagramParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	firstID := s.NextID
	for rest := data; len(rest) > 0; {
		if s.NextID-firstID >= maxPerDatagram {
			s.Hits[limit.Transactions]++
			break
		}
		rest = p.readFirst(s, dir, rest)
	}
	return len(data)
}

// readFirst returns what follows the first message, or nothing if that is not sound.
func (p *datagramParser) readFirst(s *app.Session, dir app.Direction, data []byte) (rest []byte) {
	size, verdict := measure(data)
	switch {
	case verdict == app.NotThis:
		raiseAlone(s, dir, invalidData)
	case verdict == app.NeedsMore:
		raiseAlone(s, dir, incompleteData)
	case size > int64(len(data)):
		p.read(s, dir, app.Cutting{Message: data, Size: size}, incompleteData)
	default:
		p.read(s, dir, app.Cutting{Message: data[:size], Size: size}, nil)
		return data[size:]
	}
	return nil
}

// Gap implements app.Parser.
func (*datagramParser) Gap(*app.Session, app.Direction, int64, []byte) {}

// End implements app.Parser. As in Suricata, the datagrams that nothing has answered stay out of the log.
func (p *datagramParser) End(s *app.Session, _ app.Direction, _ []byte) {
	for _, e := range p.waiting {
		if e.responses == 0 {
			e.tx.LeaveUnlogged()
		}
	}
	p.StopWaiting(s)
}
