package page

import (
	"cmp"
	"time"

	"github.com/pinspot/pinspot/ids"
)

// A flow has the totals of one that the page names, once it has ended.
type flow struct {
	Packets [2]uint64 `json:"packets,omitzero"` // to the server and to the client
	Bytes   [2]uint64 `json:"bytes,omitzero"`

	hasAlerted bool
}

// traffic sums up all flows, so that alerts, or the want of them, stand against what there was.
type traffic struct {
	activity   activity
	byProtocol map[string]*volume
}

type volume struct{ flows, bytes uint64 }

func (p *Page) noteFlow(e *ids.Event) {
	const layout = "2006-01-02T15:04:05.000000-0700"
	record := p.record(e).Get("flow")
	packets := [2]uint64{record.Get("pkts_toserver").Uint(), record.Get("pkts_toclient").Uint()}
	bytes := [2]uint64{record.Get("bytes_toserver").Uint(), record.Get("bytes_toclient").Uint()}
	if named := p.flows[e.FlowID]; named != nil {
		named.Packets, named.Bytes = packets, bytes
	}
	p.traffic.add(cmp.Or(e.AppProtocol, "other "+e.Protocol), bytes[0]+bytes[1])

	if start, err := time.Parse(layout, record.Get("start").String()); err == nil {
		p.traffic.activity.addFlow(start.UnixMicro())
	}
	if end, err := time.Parse(layout, record.Get("end").String()); err == nil {
		p.traffic.activity.cover(end.UnixMicro())
	}
}

func (t *traffic) add(protocol string, bytes uint64) {
	if t.byProtocol == nil {
		t.byProtocol = map[string]*volume{}
	}
	if t.byProtocol[protocol] == nil {
		t.byProtocol[protocol] = new(volume)
	}
	t.byProtocol[protocol].flows++
	t.byProtocol[protocol].bytes += bytes
}

// maxSlots bounds an activity, and leaves it fine enough to zoom into.
const maxSlots = 1 << 14

// A span is the first and the last of some times, in microseconds since 1970.
type span struct {
	First int64  `json:"first"`
	Last  int64  `json:"last"`
	Count uint64 `json:"count"`
}

func (s *span) cover(when int64) {
	if s.Count == 0 {
		s.First, s.Last = when, when
	}
	s.First, s.Last = min(s.First, when), max(s.Last, when)
	s.Count++
}

// An activity says when flows began.
type activity struct {
	span
	Shift int              `json:"shift"` // a time shifted by this is its slot
	Flows map[int64]uint64 `json:"flows,omitempty"`
}

func (a *activity) addFlow(start int64) {
	a.cover(start)
	if a.Flows == nil {
		a.Flows = map[int64]uint64{}
	}
	a.Flows[start>>a.Shift]++
	for len(a.Flows) > maxSlots {
		coarser := map[int64]uint64{}
		for slot, flows := range a.Flows {
			coarser[slot>>1] += flows
		}
		a.Flows = coarser
		a.Shift++
	}
}
