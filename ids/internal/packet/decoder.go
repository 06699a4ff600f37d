package packet

import (
	"encoding/binary"

	"github.com/pinspot/pinspot/ids/internal/anomaly"
	"github.com/pinspot/pinspot/ids/internal/capture"
	"github.com/pinspot/pinspot/ids/internal/limit"
	"github.com/pinspot/pinspot/ids/internal/tally"
)

var be = binary.BigEndian

// Counts says what became of the frames.
type Counts struct {
	Frames, Bytes uint64
	Malformed     uint64 // a header contradicts itself or the frame's size
	Cut           uint64 // by the snap length
	SnapLength    int    // the longest of those
	UnknownLink   uint64
	Hits          limit.Hits
	Tally         tally.Tally
}

// A Decoder turns frames into packets.
type Decoder struct {
	Counts Counts

	// Fragments is called for each fragment. Decoders that work on one capture side by side share a
	// defragmenter, and wait here for their turn.
	Fragments func() *Defragmenter

	// Demand is given to each packet. Decoding raises no events unless its own are sought.
	Demand anomaly.Demand

	// The frame in hand.
	first   int // its first packet in out
	out     []Packet
	frame   *capture.Frame
	number  uint64
	layers  int
	missing int         // bytes of the packet in hand that the snap length took
	checks  bool        // events are raised
	loose   anomaly.Set // those of a packet whose IP header has not come yet
	level
}

// A level is the frame itself, or the load of a tunnel in it.
type level struct {
	size      int
	owner     int // the index in out of the packet that its events belong to, or noPacket
	vlan      [MaxVLANs]uint16
	tags      uint8
	depth     uint8
	carrier   Carrier
	outermost *Packet
}

const noPacket = -1

// MaxInFrame is how many packets one frame can yield.
const MaxInFrame = 63

// Decode appends the IP packets of a frame to out, outermost first. A frame that has events and no IP header
// yields a headless packet.
func (d *Decoder) Decode(out []Packet, frame *capture.Frame, number uint64) []Packet {
	d.out = out
	d.first = len(out)
	d.frame = frame
	d.number = number
	d.level = level{size: len(frame.Data), owner: noPacket}
	d.checks = d.Demand.Sought&anomaly.Decoder != 0
	d.layers = 0
	d.Counts.Frames++
	d.Counts.Bytes += uint64(len(frame.Data))
	isSound := d.link(frame.Link, frame.Data)
	d.raiseIf(d.layers > limit.MaxLayers, anomaly.TooManyLayers)
	if !d.loose.IsEmpty() {
		d.addHeadless()
	}
	switch {
	case frame.Cut:
		d.Counts.Cut++
		d.Counts.SnapLength = max(d.Counts.SnapLength, len(frame.Data))
	case !isSound:
		d.Counts.Malformed++
	}
	return d.out
}

// descend counts one more layer, and reports whether it may be decoded.
func (d *Decoder) descend() bool {
	d.layers++
	if d.layers > limit.MaxLayers || len(d.out)-d.first >= MaxInFrame {
		d.Counts.Hits[limit.Layers]++
		return false
	}
	return true
}

// nest goes on to what the packet in hand carries.
func (d *Decoder) nest(carrier Carrier) {
	if d.outermost == nil {
		d.outermost = &d.out[d.owner]
	}
	d.carrier, d.owner = carrier, noPacket
}

// add starts a packet with the given IP header. The result is valid until the next add.
func (d *Decoder) add(header []byte) *Packet {
	d.owner = len(d.out)
	d.out = append(d.out, Packet{})
	p := &d.out[d.owner]
	p.Frame, p.Number, p.Network, p.Size = d.frame, d.number, header, int32(d.size)
	p.VLAN, p.Tags, p.Demand = d.vlan, d.tags, d.Demand
	if d.outermost != nil {
		p.Outermost, p.Carrier, p.Depth = d.outermost, d.carrier, d.depth
		p.Reassembled = d.carrier == Defragmented
	}
	if !d.loose.IsEmpty() {
		p.Events.Take(&d.loose)
	}
	return p
}

// addHeadless adds a packet for the events that no IP header has followed, if there are any.
func (d *Decoder) addHeadless() {
	if !d.loose.IsEmpty() && len(d.out)-d.first < MaxInFrame {
		d.add(nil)
	}
	d.loose = anomaly.Set{}
}

// isCut is for a packet whose header states more bytes than there are, and reports whether the snap length took them.
func (d *Decoder) isCut(truncated anomaly.Event) bool {
	d.raiseLast(truncated)
	return d.frame.Cut
}

// raise gives the packet in hand an event.
func (d *Decoder) raise(event anomaly.Event) {
	switch {
	case !d.checks:
	case d.owner == noPacket:
		d.loose.Add(event)
	default:
		d.out[d.owner].Events.Add(event)
	}
}

func (d *Decoder) raiseIf(isOdd bool, event anomaly.Event) {
	if isOdd {
		d.raise(event)
	}
}

// raiseLast raises an event that accounts for whatever else is wrong with the rest of the frame.
func (d *Decoder) raiseLast(event anomaly.Event) {
	d.raise(event)
	d.checks = false
}

// refuse raises the event of a header that cannot be decoded, and returns false.
func (d *Decoder) refuse(event anomaly.Event) bool {
	d.raise(event)
	return false
}
