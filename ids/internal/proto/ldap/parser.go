package ldap

import "github.com/pinspot/pinspot/ids/internal/app"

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

// A datagramParser reads one UDP flow. A datagram may hold several messages.
type datagramParser struct {
	conversation
}

// Parse implements app.Parser.
func (p *datagramParser) Parse(s *app.Session, dir app.Direction, data []byte) int {
	for rest := data; len(rest) > 0; {
		size, verdict := measure(rest)
		switch {
		case verdict == app.NotThis:
			raiseAlone(s, dir, invalidData)
		case verdict == app.NeedsMore:
			raiseAlone(s, dir, incompleteData)
		case size > int64(len(rest)):
			p.read(s, dir, app.Cutting{Message: rest, Size: size}, incompleteData)
		default:
			p.read(s, dir, app.Cutting{Message: rest[:size], Size: size}, nil)
			rest = rest[size:]
			continue
		}
		break
	}
	return len(data)
}

// Gap implements app.Parser.
func (*datagramParser) Gap(*app.Session, app.Direction, int64, []byte) {}

// End implements app.Parser.
func (p *datagramParser) End(s *app.Session, _ app.Direction, _ []byte) { p.StopWaiting(s) }
