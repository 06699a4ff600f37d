package alertpcap

import (
	"cmp"
	"io"
	"slices"

	"github.com/pinspot/pinspot/ids/internal/eve"
	"github.com/pinspot/pinspot/ids/internal/packet"
)

// frameUpkeep is what a held frame takes besides its bytes, with its share of the index.
const frameUpkeep = 256

// A past holds the latest frames of the flows that have not alerted. When one does, they are written, and so are
// the flow's further frames as they come.
type past struct {
	out      *writer
	comments comments
	alerted  map[uint64]bool
	fresh    []*eve.Record // alerts since the last batch
	ended    []uint64      // likewise

	queue     []*heldFrame // oldest first
	byFlow    map[uint64][]*heldFrame
	room      int
	count     uint64
	shortened uint64
}

type heldFrame struct {
	frame
	number    uint64
	isWritten bool
}

// ForLive returns a recorder that holds so many bytes.
func ForLive(out io.Writer, memory int) Recorder {
	return &past{out: newWriter(out), comments: comments{}, alerted: map[uint64]bool{}, byFlow: map[uint64][]*heldFrame{}, room: memory}
}

// Alert implements Recorder.
func (p *past) Alert(r *eve.Record) {
	p.comments.add(r)
	p.fresh = append(p.fresh, r)
}

// End implements Recorder.
func (p *past) End(flow uint64) { p.ended = append(p.ended, flow) }

// Add implements Recorder.
func (p *past) Add(packets []packet.Packet, places []eve.Place) error {
	var due []*heldFrame
	eachFrame(packets, places, func(f *frame) {
		held := p.hold(f)
		if slices.ContainsFunc(f.places, func(place eve.Place) bool { return p.alerted[place.Flow] }) {
			due = append(due, held)
		}
	})
	for i := range packets {
		if packets[i].Reassembled && p.alerted[places[i].Flow] {
			due = append(due, p.take(fragmentsOf(&packets[i].Tuple))...)
		}
	}
	for _, alert := range p.fresh {
		due = append(due, p.follow(alert)...)
	}
	p.write(due)
	for _, flow := range p.ended {
		delete(p.alerted, flow)
	}
	p.fresh, p.ended = nil, p.ended[:0]
	p.forgetOldest()
	return p.out.Flush()
}

func (p *past) hold(f *frame) *heldFrame {
	p.count++
	held := &heldFrame{frame: *f, number: p.count}
	held.data, held.places = slices.Clone(f.data), slices.Clone(f.places)
	p.room -= len(held.data) + frameUpkeep
	p.queue = append(p.queue, held)
	for _, place := range held.places {
		p.byFlow[place.Flow] = append(p.byFlow[place.Flow], held)
	}
	return held
}

func (p *past) take(flow uint64) []*heldFrame {
	frames := p.byFlow[flow]
	delete(p.byFlow, flow)
	return frames
}

// follow returns the past of an alert's flow.
func (p *past) follow(alert *eve.Record) []*heldFrame {
	flow := alert.Place.Flow
	frames := p.take(flow)
	if alert.Place.Packet > 0 && !p.alerted[flow] { // it is a flow, which will end
		p.alerted[flow] = true
		if len(frames) == 0 || !slices.Contains(frames[0].places, eve.Place{Flow: flow, Packet: 1}) {
			p.shortened++
		}
	}
	return append(frames, p.take(fragmentsOf(&alert.Tuple))...)
}

func (p *past) write(due []*heldFrame) {
	slices.SortFunc(due, func(a, b *heldFrame) int { return cmp.Compare(a.number, b.number) })
	for _, held := range due {
		if !held.isWritten {
			held.isWritten = true
			p.out.packet(&held.frame, p.comments.take(&held.frame))
		}
	}
	p.comments.writeRest(p.out)
}

func (p *past) forgetOldest() {
	for p.room < 0 {
		oldest := p.queue[0]
		p.queue[0] = nil
		p.queue = p.queue[1:]
		p.room += len(oldest.data) + frameUpkeep
		for _, place := range oldest.places {
			frames := p.byFlow[place.Flow]
			switch {
			case len(frames) == 0 || frames[0] != oldest:
			case len(frames) == 1:
				delete(p.byFlow, place.Flow)
			default:
				frames[0] = nil
				p.byFlow[place.Flow] = frames[1:]
			}
		}
	}
}

// Close implements Recorder.
func (p *past) Close() (uint64, error) {
	err := p.Add(nil, nil)
	return p.shortened, err
}
