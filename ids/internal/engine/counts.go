package engine

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// Counts says what a run has seen and done.
type Counts struct {
	Packets, Bytes                  uint64
	Malformed, UnknownLink, Dropped uint64
	Flows, Midstream, Gaps          uint64
	Cut, Strays, Restarts           uint64
	OutOfWindow, Abandoned          uint64
	SnapLength                      int
	Tally                           tally.Tally
	OpenFlows                       int64
	Alerts, Suppressed              uint64
	Files                           [app.NumOutcomes]uint64
	Store                           StoreCounts
	Filtered                        uint64 // packets that the filter left out
	Shortened                       uint64 // flows that were recorded without their start
	Hits                            limit.Hits
}

func (c *Counts) add(more *Counts) {
	c.Packets += more.Packets
	c.Bytes += more.Bytes
	c.Malformed += more.Malformed
	c.UnknownLink += more.UnknownLink
	c.Dropped += more.Dropped
	c.Flows += more.Flows
	c.Midstream += more.Midstream
	c.Gaps += more.Gaps
	c.Cut += more.Cut
	c.Strays += more.Strays
	c.Restarts += more.Restarts
	c.OutOfWindow += more.OutOfWindow
	c.Abandoned += more.Abandoned
	c.SnapLength = max(c.SnapLength, more.SnapLength)
	c.Tally.Add(more.Tally)
	c.OpenFlows += more.OpenFlows
	c.Alerts += more.Alerts
	c.Suppressed += more.Suppressed
	for outcome, n := range more.Files {
		c.Files[outcome] += n
	}
	c.Store.add(&more.Store)
	c.Filtered += more.Filtered
	c.Shortened += more.Shortened
	c.Hits.Add(&more.Hits)
}
