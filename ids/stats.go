package ids

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/engine"
	"github.com/pinspot/pinspot/ids/internal/limit"
)

// Stats say what was seen, and what could not be inspected.
type Stats struct {
	Packets, Bytes uint64
	Malformed      uint64 // packets with a header that is cut short or contradicts itself
	UnknownLink    uint64 // packets of a link type that is not decoded
	KernelDrops    uint64 // live packets that came faster than they were read
	PassedOver     uint64 // entries of directories that were not read: see Options.Warn

	Flows       uint64
	OpenFlows   uint64
	NoHandshake uint64 // TCP flows that were not reassembled for want of one: see Options.Midstream
	Gaps        uint64 // holes in TCP streams

	Alerts     uint64
	Suppressed uint64 // alerts that a threshold held back

	// The files that a FileHook wanted.
	FilesInspected  uint64
	FilesTooLarge   uint64
	FilesIncomplete uint64 // cut short, with a hole, or only a range
	FilesDropped    uint64 // for want of memory

	// Limits says, for each bound on memory or work, how often it was hit.
	Limits map[string]uint64
}

func newStats(c *engine.Counts) Stats {
	s := Stats{
		Packets: c.Packets, Bytes: c.Bytes, Malformed: c.Malformed, UnknownLink: c.UnknownLink, KernelDrops: c.Dropped,
		Flows: c.Flows, OpenFlows: uint64(c.OpenFlows), NoHandshake: c.Midstream, Gaps: c.Gaps, Alerts: c.Alerts, Suppressed: c.Suppressed,
		FilesInspected: c.Files[app.Whole], FilesTooLarge: c.Files[app.TooLarge],
		FilesIncomplete: c.Files[app.Incomplete], FilesDropped: c.Files[app.NoRoom], Limits: map[string]uint64{},
	}
	for bound, hits := range c.Hits {
		s.Limits[limit.Bound(bound).String()] = hits
	}
	return s
}
