package app

import (
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/stream"
)

// A Nested is the stream of one protocol inside the messages of another, whose parser feeds it. Its
// transactions join those of the flow under their own protocol, and it stops without stopping the flow.
type Nested struct {
	protocol *Protocol
	parser   Parser // nil once it has stopped
	unread   [2]stream.Stream
}

// Nest starts to read one of the protocols that the parser's own Nests. The parser must End it.
func Nest(p *Protocol) *Nested { return &Nested{protocol: p, parser: p.TCP.NewParser()} }

// Write takes the next bytes of a direction.
func (n *Nested) Write(s *Session, dir Direction, data []byte) {
	if n.parser == nil {
		return
	}
	unread := &n.unread[dir]
	unread.Add(s.Pool, unread.End(), data)
	n.run(s, func() {
		for unread.Start() < unread.End() && s.Signals == (Signals{}) {
			s.Boundary[dir] = false
			used := n.parser.Parse(s, dir, n.rest(dir))
			if used == 0 {
				break
			}
			unread.Discard(s.Pool, unread.Start()+int64(used))
		}
		if len(n.rest(dir)) > limit.MaxMessage && !s.Stopped {
			s.GiveUp(limit.Message)
		}
	})
}

// Gap reports that bytes of a direction are missing.
func (n *Nested) Gap(s *Session, dir Direction, size int64) {
	n.run(s, func() {
		n.parser.Gap(s, dir, int64(len(n.rest(dir)))+size, n.rest(dir))
		n.unread[dir].Release(s.Pool)
	})
}

// End reports that nothing more will come in either direction.
func (n *Nested) End(s *Session) {
	n.run(s, func() { s.Stopped = true })
}

func (n *Nested) rest(dir Direction) []byte {
	unread := &n.unread[dir]
	return unread.Bytes(unread.Start(), unread.End())
}

// run lends the session to the inner parser, and ends that parser if it gives any signal.
func (n *Nested) run(s *Session, work func()) {
	if n.parser == nil {
		return
	}
	outerProtocol, outerSignals, outerBoundary := s.Protocol, s.Signals, s.Boundary
	wasNested := s.frames.nested
	s.Protocol, s.Signals, s.frames.nested = n.protocol, Signals{}, true
	work()
	if s.Signals != (Signals{}) {
		for _, dir := range Directions {
			n.parser.End(s, dir, n.rest(dir))
			n.unread[dir].Release(s.Pool)
		}
		n.parser = nil
	}
	s.Protocol, s.Signals, s.Boundary = outerProtocol, outerSignals, outerBoundary
	s.frames.nested = wasNested
}

// ReadNested reads one message of a protocol that the parser's own Nests, as if it were a datagram.
func (s *Session) ReadNested(p *Protocol, dir Direction, message []byte) {
	n := Nested{protocol: p, parser: p.UDP.NewParser()}
	n.run(s, func() {
		n.parser.Parse(s, dir, message)
		s.Stopped = true
	})
}
