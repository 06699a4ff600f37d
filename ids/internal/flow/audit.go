package flow

import (
	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/audit"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/setting"
)

// audit raises the events of a segment that is yet to be followed.
func (t *Tracker) audit(f *Flow, dir app.Direction, p *packet.Packet) {
	c, rare := &f.tcp, f.rarities()
	if rare.audit == nil { // after a reload, the connection may be open already
		rare.audit = &audit.Connection{Midstream: t.options.Midstream || c.state != noSession, OneSided: t.options.Settings.IsOn(setting.OneSided)}
	}
	rare.audit.Lossy = c.peers[app.ToServer].hasGap || c.peers[app.ToClient].hasGap
	isData := rare.audit.Check(p, dir, &f.raised)
	if isData && f.conversation != nil && f.conversation.halves[dir].Contradicts(c.peers[dir].offsetOf(p), p.Payload) {
		f.raised.Add(anomaly.ReassemblyOverlapDifferentData)
	}
}

// raise notes an event of reassembly, if such are sought.
func (f *Flow) raise(event anomaly.Event) {
	if f.rare != nil && f.rare.audit != nil {
		f.raised.Add(event)
	}
}
