package detect

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/rule"
)

// A Location says where a rule matched.
type Location struct {
	Buffer string // empty if the rule inspects none
	Offset int64
	Length int

	Captured []rule.Captured // for its alert: by the rule, and by any rule for the packet

	excerpt [maxExcerpt]byte
	size    uint8
	lead    uint8
}

const maxExcerpt = 64

// Excerpt returns the matched bytes with a few on either side.
func (l *Location) Excerpt() []byte { return l.excerpt[:l.size] }

// Lead returns how many bytes of the excerpt come before the match.
func (l *Location) Lead() int { return int(l.lead) }

// evaluate tries a rule on the inspection in hand, and on one of its views if the rule is for those.
func (d *Detector) evaluate(e *entry, view *app.View) verdict {
	s := &d.subject
	if v := s.screen(e); v.stage != Matched {
		return v
	}
	if !isDue(e.Rule, s.Inspection) {
		return verdict{stage: AtTests}
	}
	if view != nil && e.Frame != view.Tx.Frame {
		return verdict{stage: AtProtocol, final: true}
	}
	for i := range e.Reputations {
		if t := &e.Reputations[i]; !d.hasReputation(e, t) {
			return verdict{stage: AtTests, option: t.Option, final: true}
		}
	}
	d.inspector.Key = e.key
	d.inspector.Captured = d.inspector.Captured[:0]
	d.lookups = nil
	d.location.Buffer = ""
	d.inStream = false
	remembered := e.raw != nil && d.rememberPayload(e, view)
	for i := range e.Progress {
		p := &e.Progress[i]
		if state, ok := view.StateAs(p.Protocol, s.Direction); !ok || !p.Holds(uint64(state)) {
			return verdict{stage: AtTests, option: p.Option}
		}
	}
	if e.Paired {
		if v := d.inspectRequest(e, view); v.stage != Matched {
			return v
		}
	}
	// Flowbits are cheaper to test than payload, but an explanation is more use the other way round.
	if v := d.checkConditions(e, view); v.stage != Matched && d.Explanation == nil {
		return v
	}
	v := d.inspectSections(e, view, func(section *rule.Section) bool {
		return section.Way != app.Requests && (section != e.raw || !remembered)
	})
	if v.stage != Matched {
		return v
	}
	return d.checkConditions(e, view)
}

func (d *Detector) hasReputation(e *entry, t *rule.ReputationTest) bool {
	hosts := &d.subject.tuple
	if e.Paired {
		hosts = &d.subject.Flow.Tuple
	}
	return t.Holds(hosts.Src, hosts.Dst)
}

func (d *Detector) inspectSections(e *entry, view *app.View, isDue func(*rule.Section) bool) verdict {
	for i := range e.Sections {
		var v verdict
		d.inspector.LittleEndian = false
		switch section := &e.Sections[i]; {
		case !isDue(section):
			continue
		case section.Buffer.InTransaction():
			v = d.inspectTransaction(e, section, view)
		case section.Buffer == app.Payload:
			v = d.inspectPayload(e, section)
		default:
			v = d.inspect(section, headerBuffer(d.subject.Packet, section.Buffer), section.Buffer.String(), 0)
		}
		if v.stage != Matched {
			return v
		}
	}
	return verdict{stage: Matched}
}

// rememberPayload reports whether the raw part of a rule for transactions has matched, now or in an
// earlier chunk of the same message, which may be long gone when the body is whole.
func (d *Detector) rememberPayload(e *entry, view *app.View) bool {
	seen := &view.Tx.Halfway[d.subject.Direction]
	if slices.Contains(*seen, idOf(e.Rule)) {
		return true
	}
	if d.inspectPayload(e, e.raw).stage != Matched {
		return false
	}
	*seen = append(*seen, idOf(e.Rule))
	return true
}

// isDue reports whether a rule is tried at all. One that inspects no data needs a packet, or one of the
// stand-ins that Suricata makes up.
func isDue(r *rule.Rule, in *flow.Inspection) bool {
	switch {
	case r.Kind == rule.PerFlow || r.Hook == rule.FlowStart:
		return in.First
	case r.Kind == rule.PerRecognition:
		return in.Recognised
	case in.Packet != nil || len(r.Sections) > 0 || r.Kind == rule.PerTransaction || in.Cause == flow.Switch:
		return true
	}
	return in.Cause == flow.Ending && (r.Protocols != app.AnyProtocol && len(r.Tests) == 0 || r.Kind == rule.PerPacketOfFlow)
}

// inspect runs a section on data, which is nil if the buffer is absent, and notes where it matched.
func (d *Detector) inspect(section *rule.Section, data []byte, name string, offset int64) verdict {
	switch {
	case data == nil:
		return verdict{stage: AtBuffer, option: section.Option}
	case !d.inspector.Run(section, data):
		return verdict{stage: AtSteps, option: d.inspector.Failed}
	}
	if d.inspector.Deferred != nil {
		d.deferLookup(section, d.inspector.Deferred)
	}
	spot, l := d.inspector.Spot, &d.location
	if l.Buffer == "" || d.inspector.Keyed {
		if spot.Data == nil { // no step searched, so all of it counts
			spot.Data, spot.End = data, len(data)
		}
		if spot.Decoded {
			name, offset = "base64_data", 0
		}
		const before = 16
		l.Buffer, l.Offset, l.Length = name, offset+int64(spot.Start), spot.End-spot.Start
		l.lead = uint8(min(spot.Start, before))
		l.size = uint8(copy(l.excerpt[:], spot.Data[max(spot.Start-before, 0):min(spot.End+before, len(spot.Data))]))
	}
	return verdict{stage: Matched}
}

// inspectPayload tries the stream, and then the packet unless a later chunk will hold it.
func (d *Detector) inspectPayload(e *entry, section *rule.Section) verdict {
	s, v := &d.subject, verdict{stage: AtBuffer, option: section.Steps[0].Option}
	if s.Chunk.Data != nil && e.Scope&rule.Stream != 0 && (!s.Chunk.Cut || !section.NeedsAll()) {
		v = d.inspectChunk(e, section, &s.Chunk)
		if v.stage != Matched && s.Chunk.Other != nil {
			v = d.inspectChunk(e, section, s.Chunk.Other)
		}
		d.inStream = v.stage == Matched
	}
	seesPacket := e.Scope&rule.Packets != 0 || e.Scope&rule.StreamOnly == 0 && !s.InStream || s.tuple.Protocol != packet.TCP
	if v.stage == Matched || len(s.Payload) == 0 || !seesPacket || s.Packet.Missing > 0 && section.NeedsAll() {
		return v
	}
	return d.inspect(section, s.Payload, "payload", 0)
}

func (d *Detector) inspectChunk(e *entry, section *rule.Section, chunk *flow.Chunk) verdict {
	from := func(start int32) verdict {
		return d.inspect(section, chunk.Data[start:], "stream", chunk.Offset+int64(start))
	}
	if e.CountsFromStream && !e.floating {
		if chunk.Offset > 0 || chunk.Fresh > 0 && d.inspector.Run(section, chunk.Data[:chunk.Fresh]) {
			return verdict{stage: AtSteps, option: section.Steps[0].Option}
		}
		return from(0)
	}
	switch v := from(chunk.Fresh); {
	case v.stage == Matched:
		return v
	case e.Kind == rule.PerTransaction && chunk.Fresh > 0:
		return from(0)
	case e.floating && chunk.Seam < chunk.Fresh && !d.inspector.Run(section, chunk.Data[chunk.Seam:chunk.Fresh]):
		return from(chunk.Seam) // a match across the cut, which the last chunk cannot have had
	default:
		return v
	}
}
