package flow

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/span"
)

const firstUnprivilegedPort = 1024

// mayBeRelated reports whether a flow could announce another, or be announced. All such flows between two
// hosts go to one shard, so that the one can tell it of the other.
func mayBeRelated(t *packet.Tuple, protocols *app.Table) bool {
	var ports []uint16
	switch t.Protocol {
	case packet.TCP:
		ports = protocols.RelatedTCPPorts
	case packet.UDP:
		ports = protocols.RelatedUDPPorts
	}
	lower := min(t.SrcPort, t.DstPort)
	return len(ports) > 0 && (lower >= firstUnprivilegedPort || slices.Contains(ports, lower))
}

// An expectationKey names a flow that is yet to come, whichever host opens it.
type expectationKey struct {
	low, high span.Point
	transport packet.Protocol
	port      uint16
}

// An announcement is such a flow, with the ID of the one that told of it.
type announcement struct {
	*app.Expectation
	parent uint64
}

func expectationKeyOf(f *Flow, port uint16) expectationKey {
	if f.Src.Less(f.Dst) {
		return expectationKey{f.Src, f.Dst, f.Protocol, port}
	}
	return expectationKey{f.Dst, f.Src, f.Protocol, port}
}

// noteExpectation takes over the flow that a session has announced, if there is one.
func (t *Tracker) noteExpectation(f *Flow, s *app.Session) {
	const maxExpected = 1024
	expected := s.Expected
	s.Expected = nil
	if expected == nil || !mayBeRelated(&f.Tuple, t.options.Protocols) {
		return
	}
	if len(t.shard.expected) == maxExpected {
		t.Counts.Hits[limit.TrackedEntries]++
		clear(t.shard.expected)
	}
	port := expected.Port
	if expected.Answers {
		port = f.SrcPort
	}
	t.shard.expected[expectationKeyOf(f, port)] = announcement{expected, f.ID()}
}

// claimExpectation returns nil unless the flow was announced.
func (t *Tracker) claimExpectation(f *Flow) *app.Expectation {
	if len(t.shard.expected) == 0 || !mayBeRelated(&f.Tuple, t.options.Protocols) {
		return nil
	}
	key := expectationKeyOf(f, f.DstPort)
	announced, ok := t.shard.expected[key]
	if ok {
		delete(t.shard.expected, key)
		f.rarities().parent = announced.parent
	}
	return announced.Expectation
}
