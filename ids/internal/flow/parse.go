package flow

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// parse hands the delivered bytes of a direction to the parser, finding one first if need be.
func (t *Tracker) parse(f *Flow, dir app.Direction) {
	c := f.conversation
	h := &c.halves[dir]
	c.hadData = true
	if !c.settled {
		t.recognise(f, dir)
		if c.settled {
			t.parse(f, dir.Other()) // such as a server's greeting, which did not give the protocol away
		}
	}
	if c.settled && !h.judged && h.delivered > h.opening {
		t.checkSecondSide(f, dir)
	}
	if c.parser == nil && !f.protocol.Known() {
		t.followUpgrade(f, dir)
	}
	for c.parser != nil && !h.ended && h.parsed < h.delivered {
		f.probed[dir] = true
		c.session.Boundary[dir] = false
		used := c.session.Parse(c.parser, dir, h.unparsed())
		h.parsed += int64(used)
		if c.session.Boundary[dir] {
			h.boundary = h.parsed
		}
		t.obeyParser(f)
		if used == 0 {
			return
		}
		c.session.ForgetUrgent(dir)
		if t.isSwollen(f) {
			t.slim(f)
		}
		t.relieveIfCrowded()
	}

	// Bytes of the next protocol may follow a switch in the same delivery.
	if !c.settled && !f.probed[dir] && h.parsed < h.delivered {
		t.recognise(f, dir)
		if c.settled {
			t.parse(f, dir)
		}
	}
}

// obeyParser acts on what the parser has just said.
func (t *Tracker) obeyParser(f *Flow) {
	c := f.conversation
	s := &c.session
	c.unseen = bothSides
	t.noteExpectation(f, s)
	if s.Becomes != nil {
		f.become(s.Becomes)
		s.Protocol, s.Becomes = s.Becomes, nil
	}
	if s.Unfinished() > limit.MaxTransactions {
		s.GiveUp(limit.Transactions)
	}
	switch {
	case s.Switching:
		t.switchProtocol(f)
	case s.Stopped:
		c.stopParser()
	}
}

var bothSides = [2]bool{true, true}

func (t *Tracker) switchProtocol(f *Flow) {
	f.conversation.stopParser()
	f.conversation.settled = false // so that the flush keeps what follows for the next parser
	for _, dir := range app.Directions {
		// The client's packet brings the switch about, so none of its own has told rules of the protocol before.
		isUntold := dir == app.ToServer && f.probed[dir] && !f.announced[dir] && f.protocol.Known()
		if t.flush(f, dir, Switch) {
			t.Inspections[len(t.Inspections)-1].Recognised = isUntold
		}
	}
	t.noteSwitch(f)
	f.probed = [2]bool{}
	f.foreign = [2]bool{}
	f.announced = [2]bool{}
	if f.Protocol == packet.UDP {
		f.protocol = app.Unknown
	}
	if s := &f.conversation.session; s.Successor != nil {
		f.conversation.settle(s.Successor.Protocol, s.Successor.Parser)
		f.judge(app.ToServer, f.protocol)
		f.judge(app.ToClient, f.protocol)
		s.Successor = nil
	} else {
		s.NextID = 0
	}
}

// endParsing tells the parser that a direction has ended.
func (t *Tracker) endParsing(f *Flow, dir app.Direction) {
	c := f.conversation
	h := &c.halves[dir]
	if c.parser == nil || h.ended {
		return
	}
	h.ended = true
	c.session.Boundary[dir] = false
	c.session.End(c.parser, dir, h.unparsed())
	if c.session.Boundary[dir] {
		h.boundary = h.delivered
	}
	t.obeyParser(f)
}

// stopParser lets the parser publish what it holds, and completes its transactions.
func (c *conversation) stopParser() {
	if c.parser == nil {
		return
	}
	for _, dir := range app.Directions {
		if !c.halves[dir].ended {
			c.session.End(c.parser, dir, nil)
		}
	}
	c.session.FinishAll()
	c.session.Stopped = false
	c.session.Switching = false
	c.parser = nil
	c.unseen = bothSides
}
