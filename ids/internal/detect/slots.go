package detect

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// A slot numbers the inspections that are searched together and, after each, its views.
type slot uint32

// A hit is a slot and the number of a literal that is there. Hits sort by slot.
type hit uint64

func newHit(at slot, literal int32) hit { return hit(at)<<32 | hit(literal) }

func (h hit) slot() slot     { return slot(h >> 32) }
func (h hit) literal() int32 { return int32(h) }

// inOrder sorts hits, and drops the repeats.
func inOrder(hits []hit) []hit {
	slices.Sort(hits)
	return slices.Compact(hits)
}

// A searcher takes buffers, each to be searched for the literals of a set. In a gist, a literal may lie
// earlier than it really does.
type searcher interface {
	Add(data []byte, set int, slot uint32, isGist bool)
}

// A dealer hands the buffers of some inspections to a searcher, by their routes.
type dealer struct {
	program *Program
	to      searcher
	slot    slot // the next
}

func (d *dealer) deal(in *flow.Inspection) {
	d.dealPayload(in)
	d.slot++
	for v := range in.Views {
		d.dealView(&in.Views[v], in.Direction)
		d.slot++
	}
}

func (d *dealer) dealView(view *app.View, dir app.Direction) {
	for i := view.Fresh; i < len(view.Fields); i++ {
		field := &view.Fields[i]
		to := d.program.bufferRoutes[field.Buffer.Index()][dir]
		switch {
		case field.Direction != dir || to == route{}:
		case field.Gist != nil:
			d.send(to, *field.Gist, 0, true)
		default:
			d.send(to, field.Data, 0, false)
		}
	}
}

func (d *dealer) dealPayload(in *flow.Inspection) {
	if len(in.Payload) == 0 && in.Chunk.Data == nil {
		return
	}
	tuple := in.Tuple()
	send := func(form payloadForm, data []byte, head int) {
		d.send(d.program.payloadRoutes[form][in.Direction].routeOf(&tuple, in.Protocol), data, head, false)
	}
	for chunk := &in.Chunk; chunk != nil && chunk.Data != nil; chunk = chunk.Other {
		send(tcpStream, chunk.Data[chunk.Seam:], int(chunk.Fresh-chunk.Seam))
	}
	switch {
	case len(in.Payload) == 0:
	case in.Packet.Protocol != packet.TCP:
		send(notTCP, in.Payload, 0)
	case !in.InStream:
		send(tcpStream, in.Payload, 0)
		fallthrough
	default:
		send(tcpSegment, in.Payload, 0)
	}
}

// send has data, whose head begins at the given offset, searched for the sets of a route.
func (d *dealer) send(to route, data []byte, head int, isGist bool) {
	if to.head != nil {
		d.to.Add(data[head:min(head+headSize, len(data))], to.head.number, uint32(d.slot), isGist)
	}
	if to.whole != nil {
		d.to.Add(data, to.whole.number, uint32(d.slot), isGist)
	}
}
