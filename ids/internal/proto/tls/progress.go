package tls

import "github.com/pinspot/pinspot/ids/internal/app"

// A stage is a set of the kinds of message that ssl_state tells apart.
type stage uint8

const (
	clientHelloStage stage = 1 << iota
	serverHelloStage
	clientKeyStage
	serverKeyStage
	otherStage // a record that is no part of the handshake in the clear
	unknownStage
)

// enter tells rules of a stage, the first time that a side comes to it.
func (p *parser) enter(s *app.Session, dir app.Direction, next stage) {
	side := &p.sides[dir]
	if side.stagesSeen&next == 0 && s.Wanted.Has(&stageNumber.Buffer) {
		side.stagesSeen |= next
		p.tx.AddNumber(stageNumber, dir, uint64(next))
	}
}

// reach moves a side on. The record is due when both are through the handshake.
func (p *parser) reach(s *app.Session, dir app.Direction, state app.State) {
	side := &p.sides[dir]
	if state <= side.state {
		return
	}
	side.state = state
	p.tx.Reach(dir, state)
	if dir == app.ToClient && state > certificateDone && !side.hasChain {
		p.addChainLength(s, 0)
	}
	if p.isHandshakeDone() {
		p.settleRecord(s, dir)
	}
}

func (p *parser) reachBoth(s *app.Session, states [2]app.State) {
	for _, dir := range app.Directions {
		p.reach(s, dir, states[dir])
	}
}

func (p *parser) isHandshakeDone() bool {
	return p.sides[app.ToServer].state >= handshakeDone[app.ToServer] && p.sides[app.ToClient].state >= handshakeDone[app.ToClient]
}

// settleRecord logs a handshake that has a certificate, or a reason to have none.
func (p *parser) settleRecord(s *app.Session, dir app.Direction) {
	server := &p.sides[app.ToClient]
	if p.isCertified || p.mayBeResumed || server.greeted && server.version.IsModern() {
		s.Log(p.tx, dir)
	} else {
		p.tx.LeaveUnlogged()
	}
}
