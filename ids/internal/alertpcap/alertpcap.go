// Package alertpcap writes the flows that alerted as pcapng, with each alert as a comment on its packet.
//
// A flow's first packets come before it is known to matter. Those of a capture wait in a temporary file, and
// those of live traffic in a bounded past.
package alertpcap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/ids/internal/span"
)

// A Recorder hears of an alert before or after it is given the alert's frame. It is for one goroutine at a time.
type Recorder interface {
	// Add takes the packets of a batch, with the place of each.
	Add(packets []packet.Packet, places []eve.Place) error

	Alert(*eve.Record)

	// End says that a flow has had all its alerts.
	End(flow uint64)

	// Close writes what is left, and returns how many flows lack their start.
	Close() (shortened uint64, err error)
}

// A frame is one with the places of its packets. A tunnel has several.
type frame struct {
	data    []byte
	time    int64
	missing uint32
	link    capture.LinkType
	places  []eve.Place
}

// eachFrame calls visit with a frame that is valid during the call.
func eachFrame(packets []packet.Packet, places []eve.Place, visit func(*frame)) {
	var f frame
	for i := range packets {
		p := &packets[i]
		f.places = append(f.places, places[i])
		if p.Fragment {
			f.places = append(f.places, eve.Place{Flow: fragmentsOf(&p.Tuple)})
		}
		f.missing = max(f.missing, uint32(p.Missing))
		if i+1 == len(packets) || packets[i+1].Frame != p.Frame {
			f.data, f.time, f.link = p.Frame.Data, p.Frame.Time, p.Frame.Link
			visit(&f)
			f = frame{places: f.places[:0]}
		}
	}
}

// fragmentsOf stands for the flow of all fragments between two hosts. They have no ports, so they go with any
// flow of those hosts.
func fragmentsOf(t *packet.Tuple) uint64 {
	const spreader, noSerial = 0x9e3779b97f4a7c15, 1 << 63
	mix := func(host span.Point) uint64 { return (host.Hi*spreader ^ host.Lo) * spreader }
	return (mix(t.Src) + mix(t.Dst)) | noSerial
}

// comments are those that wait for their frames.
type comments map[eve.Place]remark

type remark struct {
	time  int64
	lines []string
}

func (c comments) add(r *eve.Record) {
	a := r.Alert
	line := fmt.Sprintf("[%d:%d:%d] %s [priority %d]", a.GID, a.SID, a.Rev, a.Signature, a.Severity)
	if m := r.Matched; m != nil {
		line += fmt.Sprintf(" %s at %d: %s", m.Buffer, m.Offset, m.Excerpt)
	}
	c[r.Place] = remark{int64(r.Timestamp), append(c[r.Place].lines, line)}
}

// take returns those of a frame.
func (c comments) take(f *frame) (lines []string) {
	for _, place := range f.places {
		lines = append(lines, c[place].lines...)
		delete(c, place)
	}
	return lines
}

// writeRest puts the comments whose frames are gone, or were written already, on empty frames.
func (c comments) writeRest(w *writer) {
	byAge := func(a, b eve.Place) int {
		return cmp.Or(cmp.Compare(c[a].time, c[b].time), cmp.Compare(a.Flow, b.Flow), cmp.Compare(a.Packet, b.Packet))
	}
	for _, place := range slices.SortedFunc(maps.Keys(c), byAge) {
		w.packet(&frame{time: c[place].time, link: capture.LinkEthernet}, c[place].lines)
	}
	clear(c)
}
