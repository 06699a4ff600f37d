package flow

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
)

// Guesses are what a flow has been taken for, beside its protocol. Each is an index in the table of protocols, so the
// zero value is all unknown.
type Guesses struct {
	Sides    [2]uint8 // what each direction looked like
	Original uint8    // the protocol before the latest switch
	Expected uint8    // the one that this switch asked for
}

func indexOf(p *app.Protocol) uint8 { return uint8(p.Index()) }

// judge notes what the first bytes of a side have turned out to be.
func (f *Flow) judge(dir app.Direction, protocol *app.Protocol) {
	f.guesses.Sides[dir] = indexOf(protocol)
	f.conversation.halves[dir].judged = true
}

// accuse raises an event of recognition, unless the start of the conversation was missed.
func (f *Flow) accuse(event anomaly.Event) {
	if !f.conversation.joined {
		f.raised.Add(event)
	}
}

// checkRecognition compares the protocol that one side has just settled with all that came before.
func (t *Tracker) checkRecognition(f *Flow, dir app.Direction) {
	other := &f.guesses.Sides[dir.Other()]
	switch {
	case f.protocol == app.Failed:
		f.judge(dir, app.Failed)
		f.judge(dir.Other(), app.Failed)
	case f.foreign[dir.Other()] && f.protocol.Manners.ShowsBothWays:
		f.accuse(anomaly.OnlyOneDirection)
	case f.foreign[dir.Other()]:
		*other = indexOf(f.protocol)
	}
	t.checkOpener(f, dir)
	if expected := f.guesses.Expected; expected != 0 && expected != indexOf(f.protocol) {
		f.raised.Add(anomaly.UnexpectedProtocol)
		f.raised.Add(anomaly.NotSecuredAsAsked)
	}
}

// checkOpener is for a side that looks like the flow's protocol.
func (t *Tracker) checkOpener(f *Flow, dir app.Direction) {
	c := f.conversation
	if dir == app.ToClient && c.serverOpened && c.session.Former == nil && f.protocol.Manners.ClientOpens {
		f.accuse(anomaly.ServerSpokeFirst)
	}
}

// checkSecondSide looks at the first bytes of the side that did not settle the protocol. The parser has them anyway.
func (t *Tracker) checkSecondSide(f *Flow, dir app.Direction) {
	h := &f.conversation.halves[dir]
	f.guesses.Sides[dir] = indexOf(f.protocol)
	isStrict := f.protocol.Manners.ShowsBothWays
	if h.Start() > h.opening || !isStrict || f.protocol.TCP.Probe == nil {
		h.judged = true
		return
	}
	data, ports := h.Bytes(h.opening, h.delivered), portsOf(&f.Tuple)
	switch f.protocol.TCP.Probe(data, ports) {
	case app.NeedsMore:
	case app.NotThis:
		t.nameSecondSide(f, dir, t.options.Protocols.ProbeStream(data, ports).Protocol)
	default:
		h.judged = true
		t.checkOpener(f, dir)
	}
}

func (t *Tracker) nameSecondSide(f *Flow, dir app.Direction, protocol *app.Protocol) {
	switch protocol {
	case app.Unknown:
		return
	case app.Failed:
		f.accuse(anomaly.OnlyOneDirection)
	default:
		f.accuse(anomaly.ProtocolMismatch)
	}
	f.judge(dir, protocol)
}

// noteSwitch starts the guesses over for the protocol that is to follow.
func (t *Tracker) noteSwitch(f *Flow) {
	c := f.conversation
	c.session.Former = f.protocol
	f.guesses.Original, f.guesses.Expected = indexOf(f.protocol), 0
	secure := t.options.Protocols.Secure
	if c.session.Successor == nil && secure != nil && f.protocol.Known() && !f.protocol.Manners.Tunnels {
		f.guesses.Expected = indexOf(secure)
	}
	for dir := range c.halves {
		h := &c.halves[dir]
		h.opening, h.judged = h.parsed, false
	}
}

// become renames a flow whose parser stays. A side that has yet to speak is then known, and so is never announced.
func (f *Flow) become(protocol *app.Protocol) {
	f.guesses.Original = indexOf(f.protocol)
	for dir, side := range f.guesses.Sides {
		if side == f.guesses.Original || !f.probed[dir] {
			f.judge(app.Direction(dir), protocol)
		}
		f.announced[dir] = f.announced[dir] || !f.probed[dir]
	}
	f.protocol = protocol
}
