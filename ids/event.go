package ids

import (
	"cmp"
	"fmt"
	"net/netip"
	"time"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/eve"
)

// An Event is an alert, or another record of the log. Its text is safe to print: control codes and
// bytes that are not UTF-8 are spelt \xNN. [Event.Field] has what its protocol adds.
//
// A caller may make one, to test a [Handler].
type Event struct {
	Type                string // "alert"; one of Options.Log; or "packet", for one that a rule has tagged
	Time                time.Time
	Capture             string // the file, from ReadFiles or ReadNamed
	Packet              uint64 // its number in the capture, from 1; 0 if live, or at the end of a flow
	FlowID              uint64
	Source, Destination netip.AddrPort
	Protocol            string // "TCP", "UDP", "ICMP" and so on
	AppProtocol         string // "http", "tls", "dns" and so on, if it was recognised
	Subject             string // the URL, the TLS server name or the DNS name, if there is one
	Alert               *Alert // nil unless Type is "alert"

	logged *logged     // nil if a caller made the event
	added  *addedField // the last
}

// An Alert says which rule fired, and where.
type Alert struct {
	GID, SID, Rev uint32
	Message       string
	Category      string
	Priority      int                 // 1 is the gravest
	Metadata      map[string][]string // shared between events: do not change it

	Buffer  string // "http.uri", "stream", "payload" and so on; empty if the rule inspects none
	Offset  int64  // of the match in the buffer
	Length  int
	Excerpt string // the match, or its start, with a few bytes around it
	Marked  [2]int // where in Excerpt the match starts and ends
}

// logged is what the log has of an event.
type logged struct {
	eve.Entry
	alert *eve.Record // nil for any other
}

func newEvent(r *eve.Record) *Event {
	both := new(struct { // in one allocation
		Event
		log logged
	})
	both.log.Entry = r.Entry()
	e := &both.Event
	*e = Event{
		Type: r.Type, Time: time.Unix(0, int64(r.Timestamp)), Capture: r.Capture, Packet: r.PacketCount, FlowID: r.FlowID,
		Source: netip.AddrPortFrom(r.SrcIP, r.Tuple.SrcPort), Destination: netip.AddrPortFrom(r.DestIP, r.Tuple.DstPort),
		Protocol: r.Protocol, Subject: r.Subject(), logged: &both.log,
	}
	if r.AppProtocol != app.Failed.Name {
		e.AppProtocol = r.AppProtocol
	}
	if a := r.Alert; a != nil {
		e.logged.alert = r
		e.Alert = &Alert{GID: a.GID, SID: a.SID, Rev: a.Rev, Message: a.Signature, Category: a.Category, Priority: a.Severity, Metadata: a.Metadata.Values}
	}
	if m := r.Matched; m != nil {
		e.Alert.Buffer, e.Alert.Offset, e.Alert.Length, e.Alert.Excerpt = m.Buffer, m.Offset, m.Length, m.Excerpt
		e.Alert.Marked = m.Marked
	}
	return e
}

// AppendEVE appends the event as a line of Suricata's EVE JSON, with its line feed. For an event from an
// [Engine], the line holds more than the Event's fields do, and does not follow changes to them.
func (e *Event) AppendEVE(dst []byte) []byte {
	if e.logged == nil {
		return append(dst, e.madeRecord().Line()...)
	}
	return append(dst, e.logged.Line...)
}

// AppendFast appends an alert as a line of Suricata's fast.log, and nothing for other events.
func (e *Event) AppendFast(dst []byte) []byte {
	r := e.alertRecord()
	if r == nil {
		return dst
	}
	a := r.Alert
	dst = append(e.Time.AppendFormat(dst, "01/02/2006-15:04:05.000000"), "  "...)
	if a.Drop {
		dst = append(dst, "[wDrop] "...)
	}
	dst = fmt.Appendf(dst, "[**] [%d:%d:%d] %s [**] [Classification: %s] [Priority: %d]",
		a.GID, a.SID, a.Rev, a.Signature, cmp.Or(a.Category, "(null)"), a.Severity)
	if e.logged != nil && !r.SrcIP.IsValid() { // the packet is too broken to have addresses
		return fmt.Appendf(dst, " [pcap file packet: %d]\n", r.PacketCount)
	}
	from, to := r.Tuple.SrcPort, r.Tuple.DstPort
	if r.ICMPType != nil {
		from, to = uint16(*r.ICMPType), uint16(*r.ICMPCode)
	}
	return fmt.Appendf(dst, " {%s} %s:%d -> %s:%d\n", r.Protocol, r.SrcIP, from, r.DestIP, to)
}

// alertRecord returns the record that an alert came from, or else one with what its fields say, or nil for other events.
func (e *Event) alertRecord() *eve.Record {
	switch {
	case e.logged != nil:
		return e.logged.alert
	case e.Alert != nil:
		return e.madeRecord()
	}
	return nil
}
