package detect

import (
	"slices"

	"github.com/pinspot/pinspot/ids/internal/app"
	"github.com/pinspot/pinspot/ids/internal/flow"
	"github.com/pinspot/pinspot/ids/internal/packet"
	"github.com/pinspot/pinspot/match"
)

// A Scanner finds one matcher's patterns in many buffers, on the CPU or on a GPU, in any order.
type Scanner interface {
	Scan(buffers [][]byte, threads int, handle match.Handler) error
}

// A slot numbers the inspections of a batch and, after each, its views.
type slot uint32

// inGist marks the slot of a buffer in which a literal may lie earlier than it really does.
const inGist slot = 1 << 31

// A hit is a slot and the number of a literal that is there. Hits sort by slot.
type hit uint64

func (h hit) slot() slot     { return slot(h >> 32) }
func (h hit) literal() int32 { return int32(h) }

// A queue is what is to be scanned for one set of literals.
type queue struct {
	*literalSet
	scanner Scanner
	buffers [][]byte
	slots   []slot
	lastHit []uint64 // for each pattern, the stamp of the buffer where it last hit
	stamp   uint64   // that of buffers[0]
}

// A prefilter scans the batches of one worker.
type prefilter struct {
	program *Program
	queues  []queue
	hits    []hit
	current *queue
	handle  match.Handler
}

func (f *prefilter) load(program *Program, scanners []Scanner) {
	f.program = program
	f.handle = f.record
	f.queues = make([]queue, len(program.literalSets))
	for i, set := range program.literalSets {
		f.queues[i] = queue{literalSet: set, scanner: scanners[i], stamp: 1}
	}
}

// scan returns the hits of a batch, sorted.
func (f *prefilter) scan(inspections []flow.Inspection) ([]hit, error) {
	next := slot(0)
	for i := range inspections {
		in := &inspections[i]
		f.queuePayload(in, next)
		next++
		for v := range in.Views {
			f.queueView(&in.Views[v], in.Direction, next)
			next++
		}
	}
	f.hits = f.hits[:0]
	for i := range f.queues {
		if err := f.drain(&f.queues[i]); err != nil {
			return nil, err
		}
	}
	slices.Sort(f.hits)
	return slices.Compact(f.hits), nil
}

func (f *prefilter) queueView(view *app.View, dir app.Direction, at slot) {
	for i := view.Fresh; i < len(view.Fields); i++ {
		field := &view.Fields[i]
		to := f.program.bufferRoutes[field.Buffer.Index()][dir]
		switch {
		case field.Direction != dir || to == route{}:
		case field.Gist != nil:
			f.queue(to, *field.Gist, 0, at|inGist)
		default:
			f.queue(to, field.Data, 0, at)
		}
	}
}

func (f *prefilter) queuePayload(in *flow.Inspection, at slot) {
	if len(in.Payload) == 0 && in.Chunk.Data == nil {
		return
	}
	tuple := in.Tuple()
	route := func(form payloadForm) route {
		return f.program.payloadRoutes[form][in.Direction].routeOf(&tuple, in.Protocol)
	}
	for chunk := &in.Chunk; chunk != nil && chunk.Data != nil; chunk = chunk.Other {
		f.queue(route(tcpStream), chunk.Data[chunk.Seam:], int(chunk.Fresh-chunk.Seam), at)
	}
	switch {
	case len(in.Payload) == 0:
	case in.Packet.Protocol != packet.TCP:
		f.queue(route(notTCP), in.Payload, 0, at)
	case !in.InStream:
		f.queue(route(tcpStream), in.Payload, 0, at)
		fallthrough
	default:
		f.queue(route(tcpSegment), in.Payload, 0, at)
	}
}

// queue adds data, whose head begins at the given offset, to the queues of a route.
func (f *prefilter) queue(to route, data []byte, head int, at slot) {
	if to.head != nil {
		q := &f.queues[to.head.number]
		q.add(data[head:min(head+headSize, len(data))], at)
	}
	if to.whole != nil {
		q := &f.queues[to.whole.number]
		q.add(data, at)
	}
}

func (q *queue) add(data []byte, at slot) {
	q.buffers = append(q.buffers, data)
	q.slots = append(q.slots, at)
}

func (f *prefilter) drain(q *queue) error {
	if len(q.buffers) == 0 {
		return nil
	}
	if q.lastHit == nil {
		q.lastHit = make([]uint64, len(q.patterns))
	}
	f.current = q
	err := q.scanner.Scan(q.buffers, 1, f.handle)
	q.stamp += uint64(len(q.buffers))
	clear(q.buffers)
	q.buffers, q.slots = q.buffers[:0], q.slots[:0]
	return err
}

func (f *prefilter) record(matches []match.Match) bool {
	q := f.current
	for i := range matches {
		m := &matches[i]
		found, stamp := &q.patterns[m.Pattern], q.stamp+uint64(m.Buffer)
		if m.End > int64(found.end) || q.lastHit[m.Pattern] == stamp {
			continue
		}
		at := q.slots[m.Buffer]
		if m.Start < int64(found.start) && at&inGist == 0 {
			continue
		}
		q.lastHit[m.Pattern] = stamp
		f.hits = append(f.hits, hit(at&^inGist)<<32|hit(found.number))
	}
	return true
}
