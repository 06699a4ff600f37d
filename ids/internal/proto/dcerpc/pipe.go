package dcerpc

import (
	"math"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/stream"
)

// An Envelope is the protocol that carries a Pipe. The calls are transactions of that protocol, which adds
// its own fields to them.
type Envelope interface {
	// Beginning is told of a new call, with the direction of its request.
	Beginning(s *app.Session, tx *app.Transaction, dir app.Direction)

	// Ending is told of a call that is about to be finished, with the direction of its reply.
	Ending(s *app.Session, tx *app.Transaction, dir app.Direction, isAnswered bool)
}

// A Pipe is an association whose bytes come in the messages of another protocol, which may cut them anywhere.
type Pipe struct {
	parser streamParser
	unread [2]stream.Stream
}

// NewPipe returns an idle one.
func NewPipe(envelope Envelope) *Pipe {
	return &Pipe{parser: streamParser{association: association{envelope: envelope}}}
}

// Write takes the next bytes of a direction.
func (p *Pipe) Write(s *app.Session, dir app.Direction, data []byte) {
	unread := &p.unread[dir]
	unread.Add(s.Pool, unread.End(), data)
	for unread.Start() < unread.End() {
		used := p.parser.Parse(s, dir, p.rest(dir))
		if used == 0 {
			return
		}
		unread.Discard(s.Pool, unread.Start()+int64(used))
	}
	p.drop(s, dir)
}

// Gap reports that some bytes of a direction may be missing.
func (p *Pipe) Gap(s *app.Session, dir app.Direction) {
	p.parser.Gap(s, dir, math.MaxInt64, p.rest(dir))
	p.drop(s, dir)
}

// IsIdle reports whether the pipe holds nothing but its contexts. It can then be dropped.
func (p *Pipe) IsIdle() bool {
	return len(p.parser.calls)+len(p.rest(app.ToServer))+len(p.rest(app.ToClient)) == 0
}

// Flush makes the pipe idle, by finishing its calls as they are.
func (p *Pipe) Flush(s *app.Session) {
	for _, dir := range app.Directions {
		if len(p.rest(dir)) > 0 {
			p.Gap(s, dir)
		}
	}
	p.parser.StopWaiting(s)
}

func (p *Pipe) rest(dir app.Direction) []byte {
	unread := &p.unread[dir]
	return unread.Bytes(unread.Start(), unread.End())
}

func (p *Pipe) drop(s *app.Session, dir app.Direction) {
	p.unread[dir].Release(s.Pool)
	p.unread[dir] = stream.Stream{}
}
