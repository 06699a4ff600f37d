package ids

import (
	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/engine"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

// Stats say what was seen, and what could not be inspected.
type Stats struct {
	Packets, Bytes uint64
	Malformed      uint64 // packets with a header that contradicts itself or their size
	Snapped        uint64 // packets that the snap length cut, which are inspected as far as they go
	UnknownLink    uint64 // packets of a link type that is not decoded
	KernelDrops    uint64 // live packets that came faster than they were read
	PassedOver     uint64 // entries of directories that were not read: see Options.Warn
	Abandoned      uint64 // packets that were read and not inspected, so as to stop promptly
	StrayStamps    uint64 // packets with a time that those after them contradict
	Restarts       uint64 // captures that began before the last one ended, so that flows and thresholds started afresh

	// UnknownEtherTypes counts the frames that were passed over for what they carry, as in "0x88b5".
	UnknownEtherTypes map[string]uint64

	Flows       uint64
	OpenFlows   uint64
	NoHandshake uint64 // TCP flows that were not reassembled for want of one: see Options.Midstream
	Gaps        uint64 // holes in TCP streams
	OutOfWindow uint64 // TCP segments that were not reassembled for their sequence numbers

	// Unparsed counts the flows that were inspected only as bytes, by protocol, or under "other".
	Unparsed map[string]uint64

	// Oddities counts the events that were raised, as in "http.response_body_unexpected".
	Oddities map[string]uint64

	Alerts     uint64
	Suppressed uint64 // alerts that a threshold held back

	// The files that a FileHook wanted.
	FilesInspected  uint64
	FilesTooLarge   uint64
	FilesIncomplete uint64 // cut short, with a hole, or only a range
	FilesDropped    uint64 // for want of memory

	// The files that Options.Extract or a rule asked for.
	FilesStored    uint64
	FilesOverQuota uint64 // which were not

	// Limits says, for each bound on memory or work, how often it was hit.
	Limits map[string]uint64

	// Unseen has a line for each cause above, with what would help. The words are for people, and may change.
	Unseen []string
}

func newStats(c *engine.Counts, options *engine.Options) Stats {
	s := Stats{
		Packets: c.Packets, Bytes: c.Bytes, Malformed: c.Malformed, UnknownLink: c.UnknownLink, KernelDrops: c.Dropped,
		Flows: c.Flows, OpenFlows: uint64(c.OpenFlows), NoHandshake: c.Midstream, Gaps: c.Gaps, Alerts: c.Alerts, Suppressed: c.Suppressed,
		FilesInspected: c.Files[app.Whole], FilesTooLarge: c.Files[app.TooLarge],
		FilesIncomplete: c.Files[app.Incomplete], FilesDropped: c.Files[app.NoRoom], Limits: map[string]uint64{},
		Snapped: c.Cut, Abandoned: c.Abandoned, StrayStamps: c.Strays, Restarts: c.Restarts, OutOfWindow: c.OutOfWindow,
		UnknownEtherTypes: fewNames(c.Tally.Under(tally.EtherType)), Unparsed: c.Tally.Under(tally.Unparsed), Oddities: c.Tally.Under(tally.Oddity),
	}
	s.FilesStored, s.FilesOverQuota = c.Store.Stored, c.Store.OverQuota
	for bound, hits := range c.Hits {
		s.Limits[limit.Bound(bound).String()] = hits
	}
	s.Unseen = unseen(&s, c, options)
	return s
}
