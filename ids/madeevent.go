package ids

import (
	"cmp"

	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/internal/safetext"
)

// madeRecord returns the record of an event that a caller made.
func (e *Event) madeRecord() *eve.Record {
	r := &eve.Record{
		Head: eve.Head{Type: safetext.String(e.Type), FlowID: e.FlowID, PacketCount: e.Packet, Protocol: safetext.String(e.Protocol)},
		Tail: eve.Tail{AppProtocol: safetext.String(e.AppProtocol), Capture: safetext.String(e.Capture)},
	}
	if !e.Time.IsZero() {
		r.Timestamp = eve.Time(e.Time.UnixNano())
	}
	r.SetAddresses(e.Source.Addr(), e.Destination.Addr())
	if e.Source.Port() != 0 || e.Destination.Port() != 0 {
		r.SetPorts(e.Source.Port(), e.Destination.Port())
	}
	if e.Alert != nil {
		r.Type = cmp.Or(r.Type, "alert")
		e.Alert.describeIn(r)
	}
	return r
}

// describeIn puts an alert that a caller made into a record.
func (a *Alert) describeIn(r *eve.Record) {
	const defaultGID, defaultPriority = 1, 3
	metadata := map[string][]string{}
	for key, values := range a.Metadata {
		key = safetext.String(key)
		for _, value := range values {
			metadata[key] = append(metadata[key], safetext.String(value))
		}
	}
	r.Alert = &eve.Alert{
		Action:    eve.Allowed,
		GID:       cmp.Or(a.GID, defaultGID),
		SID:       a.SID,
		Rev:       a.Rev,
		Signature: safetext.String(a.Message),
		Category:  safetext.String(a.Category),
		Severity:  cmp.Or(a.Priority, defaultPriority),
		Metadata:  eve.NewMetadata(metadata),
	}
	if a.Buffer != "" {
		r.Match = &eve.Match{Buffer: safetext.String(a.Buffer), Offset: a.Offset, Length: a.Length, Excerpt: safetext.String(a.Excerpt)}
		r.Matched = r.Match
	}
}
